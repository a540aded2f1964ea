//! The cells of the Arrow batches that the engine streams.

use anyhow::{Result, bail};
use duckdb::arrow::array::{Array, AsArray, StructArray};
use duckdb::arrow::array::{BinaryArray, BooleanArray, StringArray};
use duckdb::arrow::buffer::NullBuffer;
use duckdb::arrow::datatypes::{
    DataType, Date32Type, Float64Type, Int32Type, Int64Type, Time64MicrosecondType, TimeUnit, TimestampMicrosecondType,
};

pub type Batch = StructArray;

/// One column of a batch.
pub struct Cells<'a> {
    nulls: Option<&'a NullBuffer>,
    pub values: Values<'a>,
}

pub enum Values<'a> {
    Boolean(&'a BooleanArray),
    Int32(&'a [i32]),
    /// Also times of day, in microseconds.
    Int64(&'a [i64]),
    Float(&'a [f64]),
    /// Days since 1970.
    Date(&'a [i32]),
    /// Microseconds since 1970.
    Timestamp(&'a [i64]),
    Text(&'a StringArray),
    Bytes(&'a BinaryArray),
}

impl<'a> Cells<'a> {
    pub fn of(batch: &'a Batch) -> Result<Vec<Self>> {
        batch.columns().iter().map(|array| Self::new(array)).collect()
    }

    fn new(array: &'a dyn Array) -> Result<Self> {
        use TimeUnit::Microsecond;
        let values = match array.data_type() {
            DataType::Boolean => Values::Boolean(array.as_boolean()),
            DataType::Int32 => Values::Int32(array.as_primitive::<Int32Type>().values()),
            DataType::Int64 => Values::Int64(array.as_primitive::<Int64Type>().values()),
            DataType::Time64(Microsecond) => Values::Int64(array.as_primitive::<Time64MicrosecondType>().values()),
            DataType::Float64 => Values::Float(array.as_primitive::<Float64Type>().values()),
            DataType::Date32 => Values::Date(array.as_primitive::<Date32Type>().values()),
            DataType::Timestamp(Microsecond, _) => {
                Values::Timestamp(array.as_primitive::<TimestampMicrosecondType>().values())
            }
            DataType::Utf8 => Values::Text(array.as_string()),
            DataType::Binary => Values::Bytes(array.as_binary()),
            other => bail!("the destination's `rows.sql` gives a column of the type {other}, which cannot be sent"),
        };
        Ok(Self { nulls: array.nulls(), values })
    }

    pub fn is_null(&self, row: usize) -> bool {
        self.nulls.is_some_and(|nulls| nulls.is_null(row))
    }
}
