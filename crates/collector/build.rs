fn main() {
    // The migrations are embedded, and a new one changes no source file.
    println!("cargo::rerun-if-changed=migrations");
}
