//! Connecting to a real server, whose certificate names `localhost` and 127.0.0.1.

use super::scratch::Scratch;
use super::*;

fn is_encrypted(url: &str) -> Result<bool> {
    Ok(Client::connect(url)?.query_typed("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()", &[])?[0].get(0))
}

#[test]
fn each_sslmode_checks_what_libpq_checks() {
    let (server, authority) = (Scratch::new(), std::env::var("FILEDGE_TEST_POSTGRES_CA").unwrap());
    let nobody = tempfile::NamedTempFile::new().unwrap();
    let trusting = format!("sslrootcert={authority}");
    let distrusting = format!("sslrootcert={}", nobody.path().display());
    let misnamed = format!("{trusting}&host=other.test&hostaddr=127.0.0.1");
    for (mode, more, expected) in [
        ("disable", "", Some(false)),
        ("allow", "", Some(false)),
        ("prefer", "", Some(true)),
        ("require", "", Some(true)),
        ("require", &distrusting, None),
        ("verify-ca", &misnamed, Some(true)),
        ("verify-ca", &distrusting, None),
        ("verify-ca", "sslrootcert=system", None),
        ("verify-full", &trusting, Some(true)),
        ("verify-full", &misnamed, None),
        ("verify-full", "sslrootcert=system", None),
        ("verify", "", None),
    ] {
        let outcome = is_encrypted(&format!("{}?sslmode={mode}&{more}", server.url));
        assert!(!outcome.as_ref().is_err_and(|error| error.is::<Outage>()), "{mode} {more}: {outcome:?}");
        assert_eq!(outcome.ok(), expected, "{mode} {more}");
    }
}

#[test]
fn a_wrong_password_is_no_outage_and_is_not_shown() {
    let server = Scratch::new();
    let url = server.url_for_role("hunter2");
    assert!(is_encrypted(&url).unwrap());
    let error = is_encrypted(&url.replace("hunter2", "hunter3")).unwrap_err();
    assert!(!error.is::<Outage>() && !format!("{error:?}").contains("hunter"), "{error:?}");
    assert_eq!(sql_state(&error), Some(&SqlState::INVALID_PASSWORD));
}

#[test]
fn a_server_that_stays_silent_is_an_outage() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgresql://ann@{}/shop?connect_timeout=1", silent.local_addr().unwrap());
    assert!(is_encrypted(&url).unwrap_err().is::<Outage>());
}
