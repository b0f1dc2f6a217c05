//! Values as PostgreSQL takes and gives them. It works out each parameter's type from the query.

use std::{borrow::Cow, error::Error};

use bytes::BytesMut;
use tokio_postgres::{
    Row,
    types::{FromSql, IsNull, ToSql, Type, to_sql_checked},
};

use crate::store::{StoreResult, driver::Cells, value::Value};

type Converted<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// PostgreSQL's text cannot hold U+0000, which anyone can put in a URL. So that and U+0001 are each
/// stored as two characters, which keeps texts apart and in order.
fn escape(text: &str) -> Cow<'_, str> {
    match text.contains(['\0', '\x01']) {
        true => text.replace('\x01', "\x01\x03").replace('\0', "\x01\x02").into(),
        false => text.into(),
    }
}

fn unescape(text: &str) -> Cow<'_, str> {
    match text.contains('\x01') {
        true => text.replace("\x01\x02", "\0").replace("\x01\x03", "\x01").into(),
        false => text.into(),
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, wanted: &Type, out: &mut BytesMut) -> Converted<IsNull> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(number) => match *wanted {
                Type::BOOL => (*number != 0).to_sql(wanted, out),
                Type::INT4 => i32::try_from(*number)?.to_sql(wanted, out),
                _ => number.to_sql_checked(wanted, out),
            },
            Self::Text(text) => escape(text).to_sql_checked(wanted, out),
            Self::Blob(bytes) => bytes.to_sql_checked(wanted, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Value<'a> {
    fn from_sql(given: &Type, raw: &'a [u8]) -> Converted<Self> {
        Ok(match *given {
            Type::BOOL => Self::Integer(bool::from_sql(given, raw)?.into()),
            Type::INT4 => Self::Integer(i32::from_sql(given, raw)?.into()),
            Type::INT8 => Self::Integer(i64::from_sql(given, raw)?),
            Type::BYTEA => Self::Blob(raw.into()),
            _ => Self::Text(unescape(<&str>::from_sql(given, raw)?)),
        })
    }

    fn from_sql_null(_: &Type) -> Converted<Self> {
        Ok(Self::Null)
    }

    fn accepts(given: &Type) -> bool {
        [Type::BOOL, Type::INT4, Type::INT8, Type::BYTEA].contains(given)
            || <&str as FromSql>::accepts(given)
    }
}

impl Cells for Row {
    fn cell(&self, column: usize) -> StoreResult<Value<'_>> {
        Ok(self.try_get(column)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaping_keeps_every_text_whole_and_in_order() {
        let letters = ['\0', '\x01', '\x02', '\x03', 'é'];
        let text = |number: usize| [125, 25, 5, 1].map(|place| letters[number / place % 5]);
        let texts: Vec<String> = (0..625).map(|number| text(number).iter().collect()).collect();
        let escaped: Vec<_> = texts.iter().map(|text| escape(text)).collect();
        assert!(escaped.is_sorted() && !escaped.concat().contains('\0'));
        assert_eq!(escaped.iter().map(|text| unescape(text)).collect::<Vec<_>>(), texts);
    }
}
