//! The suites are embedded, and Cargo would not notice a file being added to them.

fn main() {
    println!("cargo::rerun-if-changed=testcases");
}
