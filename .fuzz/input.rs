//! The file readers. The last byte chooses the flags, so that any sample file is a good seed.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((&flags, file)) = bytes.split_last() {
        stonegame::fuzzing::check_any_file(flags ^ b'\n', file);
    }
});
