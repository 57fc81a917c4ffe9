//! Every judge and picture, on any output. The first byte chooses the problem.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| pathgrade::internal::fuzz::output(data));
