//! The request parser, against prost.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    stonegame::fuzzing::check_against_prost(bytes);
});
