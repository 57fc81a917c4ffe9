//! Tables, rosters, groups, dates and archives.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| pathgrade::internal::fuzz::paperwork(data));
