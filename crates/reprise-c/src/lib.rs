//! Export glue: `reprise-client` and `reprise-replay` behind `include/reprise.h`, which documents
//! every function. `docs/c-api.md` is the manual.

#![allow(unsafe_code)]

mod causes;
mod client;
mod failure;
mod floats;
mod game;
mod header;
mod page;
mod pointers;
mod run;
mod strings;
mod verdict;
