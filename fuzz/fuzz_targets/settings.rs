//! assignment.toml, and a marker's log.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| pathgrade::internal::fuzz::settings(data));
