{# values/moment.sql: date, timestamp and time (see values/parts.sql). An offset is applied, and no zone means UTC.
   Of the field: format, numbers_only (every value is a JSON number), described (a Connect schema may have turned the
   value into ISO text already), plain_iso (every value is spelled as ISO 8601 has it, with no offset). #}
{% from "values/parts.sql" import let, why, fits, refused, matches, whole %}
{% import "values/epoch.sql" as epoch %}
{% from "values/number.sql" import digits, plain as a_number %}
{% set iso = '\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?' %}
{% set clock = '(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d+))?)? ?([AP]M)?'
             ~ ' ?(?:Z|UTC|GMT)?(?:([+-])([01]?\\d)(?::?([0-5]\\d)(?::([0-5]\\d))?)?)?' %}
{% set clock_parts = "'hour', 'minute', 'second', 'fraction', 'half', 'sign', 'hours', 'minutes', 'seconds'" %}
{% set pattern_hint = "give the column a `format`, such as '%d/%m/%Y'" %}

{# MySQL's way to write "no date". #}
{% macro is_zero(text) -%}
    if(starts_with({{ text }}, '0000-00-00'), trim({{ text }}, '0-:. TZ') = '', false)
{%- endmacro %}

{# A TIMESTAMP as a value of the field's type; NULL where a date would lose its time. #}
{% macro narrowed(field, moment) -%}
    {% if field.type == "date" -%}
        invoke(lambda moment: CASE WHEN moment = moment::DATE THEN moment::DATE END, {{ moment }})
    {%- elif field.type == "time" -%}
        ({{ moment }})::TIME
    {%- else -%}
        {{ moment }}
    {%- endif %}
{%- endmacro %}

{% macro from_count(field, count, unit) -%}
    {% if field.type == "time" -%}
        TRY_CAST(try(to_microseconds({{ epoch.microseconds(count, unit) }}))::VARCHAR AS TIME)
    {%- else -%}
        {{ narrowed(field, epoch.instant(count, unit)) }}
    {%- endif %}
{%- endmacro %}

{% macro from_pattern(field, text) -%}
    {% set parsed = "try_strptime(trim(" ~ text ~ "), " ~ field.format | literal ~ ")" %}
    {# With an offset in the pattern the result has a zone, which a cast would replace with the session's. #}
    {% set micros = epoch.microseconds("epoch_ns(" ~ parsed ~ ")", "epoch_ns") if "%n" in field.format else "epoch_us(" ~ parsed ~ ")" %}
    {% set moment = "make_timestamp(" ~ micros ~ ")" %}
    {# Any pattern takes the word "epoch", %Y takes 26 for the year 26, and %Z takes any zone for UTC. #}
    {% set zoneless = "regexp_replace(" ~ text ~ ", '[+-]\\d{4}\\s*$', '')" if field.format is endingwith("%z") else text %}
CASE WHEN regexp_matches({{ zoneless }}, '\d{{ "{4}" if "%Y" in field.format }}')
    {{- " AND regexp_matches(" ~ text ~ ", '(UTC|GMT|\\dZ)( |$)')" if "%Z" in field.format }} THEN {{ narrowed(field, moment) }} END
{%- endmacro %}

{% macro usual(field, text) -%}
    {% if field.format and "%" in field.format -%}
        {{ from_pattern(field, text) }}
    {%- elif field.format -%}
        {% call let("count", whole(text)) %}{{ from_count(field, "count", field.format) }}{% endcall %}
    {%- elif field.plain_iso -%}
        TRY_CAST({{ text }} AS {{ field.type | upper }})
    {%- elif field.type == "date" -%}
        invoke(lambda day: CASE WHEN day::VARCHAR = {{ text }} THEN day END, TRY_CAST({{ text }} AS DATE))
    {%- elif field.type == "time" -%}
        CASE WHEN {{ matches(text, '\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?Z?') }} THEN TRY_CAST({{ text }} AS TIME) END
    {%- else -%}
CASE
    WHEN {{ text }} LIKE '2___-__-_____:__:__' THEN TRY_CAST({{ text }} AS TIMESTAMP)
    WHEN {{ matches(text, iso ~ '(Z|\\+00(:?00)?)?') }} THEN TRY_CAST({{ text }} AS TIMESTAMP)
    WHEN {{ matches(text, iso ~ '[+-][01]\\d:[0-5]\\d') }}
        THEN TRY_CAST({{ text }} AS TIMESTAMP) - TRY_CAST(ltrim({{ text }}[-6:], '+') AS INTERVAL)
END
    {%- endif %}
{%- endmacro %}

{# From `part`, which has the parts of `clock`: the TIME as written, and the offset as an INTERVAL. #}
{% macro time_of() -%}
TRY_CAST(concat(
    CASE
        WHEN part['half'] = '' THEN lpad(part['hour'], 2, '0')
        WHEN part['hour']::INTEGER BETWEEN 1 AND 12 THEN (part['hour']::INTEGER % 12 + if(part['half'] = 'PM', 12, 0))::VARCHAR
    END,
    ':', lpad(part['minute'], 2, '0'), ':', lpad(part['second'], 2, '0'), '.', part['fraction'], '0') AS TIME)
{%- endmacro %}
{% macro offset_of() -%}
    concat(ltrim(part['sign'], '+'), '0', part['hours'], ':', lpad(part['minutes'], 2, '0'), ':', lpad(part['seconds'], 2, '0'))::INTERVAL
{%- endmacro %}

{# Any spelling of a date, with or without a time, that has only one reading. #}
{% macro spelled(field, text) -%}
    {% set compact_time = 'T(\\d\\d):?(\\d\\d):?(\\d\\d)' %}
    {# In turn: drop the weekday; put PostgreSQL's year before the time; spread out 20260501T100000, or for a date also
       20260501; drop "1st"'s ending, "(BC)" and Java's [Europe/Oslo]; give a lone hour its minutes. #}
    {% set tidied -%}
upper(trim({{ text }}, E' \t\r\n'))
    .regexp_replace('^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? +', '')
    .regexp_replace('^(\w+ +\w+) (\d\d:[\d:.]+) (\d{4,})', '\1 \3 \2')
    .regexp_replace('^(\d{4})(\d\d)(\d\d){{ "(?:" ~ compact_time ~ "|$)" if field.type == "date" else compact_time }}', '\1-\2-\3T\4:\5:\6')
    .regexp_replace('T::$|(\d)(?:ST|ND|RD|TH)\b| \(BC\)|([+-]\d\d:\d\d|Z)\[.*\]$', '\1\2')
    .regexp_replace('(\dT\d\d)$', '\1:00')
    .regexp_extract({{ ('^(.+?)(?:(?:T|:|,? +(?:AT )?)' ~ clock ~ '|Z)?(?: BC| AD)?$') | literal }},
        ['day', {{ clock_parts }}])
    {%- endset %}
    {% call let("part", tidied) %}
        {% call let("day", "regexp_replace(part['day'], '\\b(?:[.,]? +|[-/.,])', ' ', 'g')") %}
invoke(
    lambda year_first, named, day_first, month_first, time: CASE
        WHEN day_first <> month_first
            THEN {{ refused("can be read in two ways: with the day first, or the month", pattern_hint) }}
            {% if field.type == "date" %}
        WHEN time <> TIME '00:00:00' OR ltrim(part['fraction'], '0') <> ''
            THEN {{ refused("has a time of day, which a date would lose", "declare the column as `timestamp`") }}
            {% endif %}
        WHEN regexp_matches(day, '\d{4}') AND coalesce(year_first, named, day_first, month_first) IS NOT NULL
            {% if field.type == "date" %}
            THEN {{ fits("CASE WHEN time IS NOT NULL THEN coalesce(year_first, named, day_first, month_first)::DATE END") }}
            {% else %}
            THEN {{ fits("try(coalesce(year_first, named, day_first, month_first)::DATE + time - " ~ offset_of() ~ ")") }}
            {% endif %}
        WHEN day IN ('INFINITY', '+INFINITY', '-INFINITY') THEN {{ fits("ltrim(day, '+')::" ~ field.type | upper) }}
        WHEN {{ matches("part['day']", a_number) }}
            THEN {{ refused("is a bare number, with no unit", "say what it counts: `format: " ~
                ("epoch_days" if field.type == "date" else "epoch_ms`, or `epoch_s`, `epoch_us` or `epoch_ns") ~ "`") }}
        WHEN regexp_matches(day, ':\d\d.* [A-Z]{3}')
            THEN {{ refused("has a named time zone", "have it written with an offset, such as +02:00, or in UTC") }}
        WHEN {{ matches("day", '\\w+ \\w+ \\d\\d?') }} AND NOT regexp_matches(day, '\d{4}')
            THEN {{ refused("has no year of four digits", "give the column a `format`, such as '%d/%m/%y'") }}
    END,
    CASE WHEN {{ matches("day", '[+-]?\\d{4,} \\d\\d? \\d\\d?') }}
        THEN TRY_CAST(replace(ltrim(day, '+'), ' ', '-') || if(contains(upper({{ text }}), 'BC'), ' (BC)', '') AS DATE)
    END,
    CASE WHEN NOT contains(upper({{ text }}), 'BC') AND (day NOT LIKE '% W53 %' OR week(try_strptime(day, '%G W%V %u')) = 53)
        THEN try_strptime(replace(day, 'SEPT ', 'SEP '),
            ['%d %b %Y', '%d %B %Y', '%b %d %Y', '%B %d %Y', '%Y %b %d', '%d%b%Y', '%G W%V %u'])::DATE
    END,
    CASE WHEN day LIKE '% ____' AND NOT contains(upper({{ text }}), 'BC') THEN try_strptime(day, '%d %m %Y')::DATE END,
    CASE WHEN day LIKE '% ____' AND NOT contains(upper({{ text }}), 'BC') THEN try_strptime(day, '%m %d %Y')::DATE END,
    {{ time_of() | indent(4) }})
        {% endcall %}
    {% endcall %}
{%- endmacro %}

{% macro spelled_time(text) -%}
    {% call let("part", "regexp_extract(upper(trim(" ~ text ~ ")), " ~ ('^' ~ clock ~ '$') | literal ~ ", [" ~ clock_parts ~ "])") %}
CASE
    WHEN part['hour'] <> ''
        THEN {{ fits("invoke(lambda time: if(part['sign'] = '', time, time - " ~ offset_of() ~ "), " ~ time_of() ~ ")") | indent(4) }}
    WHEN {{ matches(text, a_number) }}
        THEN {{ refused("is a bare number, with no unit",
                        "say what it counts since midnight: `format: epoch_us`, or `epoch_s`, `epoch_ms` or `epoch_ns`") }}
END
    {% endcall %}
{%- endmacro %}

{# A count that is padded, or has a fraction or an exponent: shifted to microseconds, and cut there. #}
{% macro counted(field, text) -%}
    {% set shift = {"epoch_days": 0, "epoch_s": 6, "epoch_ms": 3, "epoch_us": 0, "epoch_ns": 0}[field.format] %}
    {% call let("number", digits("trim(" ~ text ~ ")")) %}
        {% call let("count", "TRY_CAST(split_part(number, '.', 1) || rpad(split_part(number, '.', 2), " ~ shift ~ ", '0') AS BIGINT)") %}
{
    'value': {{ "CASE WHEN NOT contains(number, '.') THEN " if field.format == "epoch_days" }}
        {{- from_count(field, "count", "epoch_us" if shift else field.format) | indent(4) }}{{ " END" if field.format == "epoch_days" }},
    'why': {{ why("is no " ~ field.type ~ " when it is read as " ~ field.format, "correct it, or the column's `format`") }}
}
        {% endcall %}
    {% endcall %}
{%- endmacro %}

{% macro careful(field, text) -%}
    {% set as_text = "" if field.numbers_only and field.format else spelled_time(text) if field.type == "time" else spelled(field, text) %}
    {% if not field.format -%}
        {{ as_text }}
    {%- elif "%" in field.format -%}
CASE
        {% if field.described %}
    WHEN {{ matches(text, '\\d{4}-\\d\\d-\\d\\d.*|\\d\\d:\\d\\d:\\d\\d.*') }} THEN {{ as_text | indent(4) }}
        {% endif %}
        {% if field.type != "time" %}
    WHEN lower({{ text }}) IN ('infinity', '-infinity') THEN {{ fits(text ~ "::" ~ field.type | upper) }}
        {% endif %}
    WHEN {{ text }} IS NOT NULL THEN {
        'value': NULL::{{ field.type | upper }},
        'why': {{ why("is not a " ~ field.type ~ " of the form " ~ field.format, "correct it, or the column's `format`") }}
    }
END
    {%- elif field.numbers_only -%}
        {{ counted(field, text) }}
    {%- else -%}
CASE
    WHEN {{ matches("trim(" ~ text ~ ")", a_number) }} THEN {{ counted(field, text) | indent(4) }}
    ELSE {{ as_text | indent(4) }}
END
    {%- endif %}
{%- endmacro %}
