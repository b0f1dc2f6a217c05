//! A leaf against this client, and against OpenMLS, in virtual time.

mod bounds;
mod fixtures;
mod interop;
mod openmls;
mod pairing;
mod phone;
mod power;
mod strangers;
mod time;
mod wiretap;
mod world;
