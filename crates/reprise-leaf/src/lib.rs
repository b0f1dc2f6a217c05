//! A small device that pairs with a phone.
