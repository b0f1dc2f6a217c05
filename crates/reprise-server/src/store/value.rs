//! The few types that both databases store alike.

use std::{borrow::Cow, fmt};

use serde::{Serialize, de::DeserializeOwned};

use super::{StoreError, StoreResult};

#[derive(Clone, Hash)]
pub(crate) enum Value<'a> {
    Null,
    /// Also a boolean, as 0 or 1.
    Integer(i64),
    Text(Cow<'a, str>),
    Blob(Cow<'a, [u8]>),
}

impl Value<'_> {
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Null | Self::Integer(_) => size_of::<i64>(),
            Self::Text(text) => text.len(),
            Self::Blob(bytes) => bytes.len(),
        }
    }

    pub(super) fn into_owned(self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Integer(number) => Value::Integer(number),
            Self::Text(text) => Value::Text(text.into_owned().into()),
            Self::Blob(bytes) => Value::Blob(bytes.into_owned().into()),
        }
    }
}

/// PostgreSQL's driver logs every parameter at the level `debug`, and some are secret keys.
impl fmt::Debug for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} bytes", self.size())
    }
}

/// A value that is stored as JSON text.
pub(crate) struct Json<T>(pub T);

pub(crate) trait Param {
    fn value(&self) -> StoreResult<Value<'_>>;
}

/// One set of parameters, among many for the same statement, or why it could not be made.
pub(crate) type Params = StoreResult<Vec<Value<'static>>>;

pub(crate) fn params(params: &[&dyn Param]) -> Params {
    params.iter().map(|param| param.value().map(Value::into_owned)).collect()
}

macro_rules! impl_param {
    ($($($type:ty),+ => |$it:ident| $value:expr;)+) => {$($(
        impl Param for $type {
            fn value(&self) -> StoreResult<Value<'_>> {
                let $it = self;
                Ok($value)
            }
        }
    )+)+};
}

impl_param! {
    i64 => |number| Value::Integer(*number);
    bool, u32 => |number| Value::Integer((*number).into());
    &str, String => |text| Value::Text(text[..].into());
    &[u8], Vec<u8>, [u8; 32] => |bytes| Value::Blob(bytes[..].into());
}

impl<T: Serialize> Param for Json<T> {
    fn value(&self) -> StoreResult<Value<'_>> {
        Ok(Value::Text(serde_json::to_string(&self.0).map_err(StoreError::new)?.into()))
    }
}

impl<T: Param> Param for Option<T> {
    fn value(&self) -> StoreResult<Value<'_>> {
        self.as_ref().map_or(Ok(Value::Null), Param::value)
    }
}

pub(crate) trait Column: Sized {
    fn read(value: Value) -> StoreResult<Self>;
}

macro_rules! columns {
    ($($type:ty: $stored:pat => $read:expr;)+) => {$(
        impl Column for $type {
            fn read(value: Value) -> StoreResult<Self> {
                let read = if let $stored = value { $read } else { None };
                read.ok_or_else(|| unexpected(stringify!($type)))
            }
        }
    )+};
}

columns! {
    bool: Value::Integer(number) => Some(number != 0);
    u32: Value::Integer(number) => number.try_into().ok();
    i64: Value::Integer(number) => Some(number);
    String: Value::Text(text) => Some(text.into());
    Vec<u8>: Value::Blob(bytes) => Some(bytes.into());
    [u8; 32]: Value::Blob(bytes) => bytes[..].try_into().ok();
}

impl<T: DeserializeOwned> Column for Json<T> {
    fn read(value: Value) -> StoreResult<Self> {
        let Value::Text(text) = value else { return Err(unexpected("JSON")) };
        serde_json::from_str(&text).map(Self).map_err(StoreError::new)
    }
}

impl<T: Column> Column for Option<T> {
    fn read(value: Value) -> StoreResult<Self> {
        if let Value::Null = value { Ok(None) } else { T::read(value).map(Some) }
    }
}

fn unexpected(wanted: &str) -> StoreError {
    StoreError::new(format!("a stored value is no {wanted}"))
}
