use super::*;

/// Each file is read as it is, and again after a mistake that stops the parser.
fn both_ways(path: &str, text: &str) -> [Arc<Code>; 2] {
    let broken = Code::of(path, format!("((( ]\n{text}").as_bytes());
    assert!(!broken.is_parsed);
    [Code::of(path, text.as_bytes()), broken]
}

fn imports(code: &Code) -> Vec<&str> {
    let mut names: Vec<_> = code.imports.iter().map(|import| import.name.as_str()).collect();
    names.sort();
    names.dedup();
    names
}

#[test]
fn an_include_is_found_however_it_is_written() {
    for (line, name) in [
        ("#include\"a.h\"", "a.h"),
        ("  # include <x/a.h> // why\r\n", "x/a.h"),
        ("#include \"a.h\";\n", "a.h"),
        ("#include \"lib\\utils.h\"\n", "lib/utils.h"),
        ("/* x */ #include \"a.h\" /* y */\n", "a.h"),
        ("int a[] = {\n#include \"a.inc\"\n};\n", "a.inc"),
        ("#ifdef X\n#include \"a.h\"\n#else\n#include OTHER\n#endif\n", "a.h"),
    ] {
        let text = format!("// #include <no.h>\n/*\n#include <no.h>\n*/\n{line}");
        for path in ["a.c", "a.cpp"] {
            for code in both_ways(path, &text) {
                assert_eq!(imports(&code), [name], "{path}: {line}");
            }
        }
    }
}

#[test]
fn main_is_found_in_macros_and_mistakes_but_not_in_comments_or_strings() {
    for (text, count) in [
        ("int main (void) {}", 1),
        ("main() { return 0 }", 1),
        ("#define START int main(void)\nSTART {}", 1),
        ("/* never closed\nint main() {}", 1),
        ("char *s = \"never closed;\nint main() {}", 1),
        ("//* int main() {}\nchar q = '\"', *s = \"main()\"; int domain();", 0),
    ] {
        for code in both_ways("a.c", text) {
            assert_eq!(code.mains.len(), count, "{text}");
        }
    }
    assert!(Code::of("a.cpp", b"auto s = R\"(\nint main() {}\n)\";").mains.is_empty());
    let large = format!("{}int main() {{}}", "int f();\n".repeat(LARGEST_PARSED / 8));
    assert_eq!(Code::of("a.c", large.as_bytes()).mains.len(), 1);
    let latin = Code::of("a.c", b"/* \xe9\xe9 */ int main() {}");
    assert_eq!(latin.bytes[latin.mains[0].clone()], *b"main");
}

#[test]
fn a_macro_uses_its_arguments_only_in_its_code() {
    let text = "#define A(x) /* x */ 1\n#define B(x) do { /* so */ \\\n f(x); } while (0)\n\
                #define C(...) f(__VA_ARGS__)\n#define D\n#define E(x) 1 // x\n";
    for code in both_ways("a.h", text) {
        let found: Vec<_> = code.macros.iter().map(|it| (&*it.name, it.uses_arguments)).collect();
        assert_eq!(found, [("A", false), ("B", true), ("C", true), ("D", false), ("E", false)]);
    }
}

#[test]
fn java_has_a_package_imports_and_classes() {
    let text = "/* package no; */ package a.b;\nimport c.*;\nimport static d.E.f;\n\
                class G { public enum H {} }\npublic final class I {}";
    for code in both_ways("I.java", text) {
        assert_eq!(code.in_package("I"), "a.b.I");
        assert_eq!(imports(&code), ["c.*", "d.E.f"]);
        let found = code.classes.iter().map(|it| (&*it.name, it.is_public, it.is_nested));
        assert!(found.eq([("G", false, false), ("H", true, true), ("I", true, false)]));
    }
}

#[test]
fn each_form_of_a_main_method_is_known() {
    let text = "class A { static public void main(final String a[]) {} \
                    static class B { public static void main(java.lang.String... a) {} } }
                interface C { static void main(String[] a) {} }
                enum D { ONE; public static void main(String[] a) {} }
                class E { static void main(String[] a) {} }
                class F { public static int main(String[] a) {} public static void main(String a) {} }
                void main() {}";
    let code = Code::of("A.java", text.as_bytes());
    let mut found: Vec<_> =
        code.main_methods.iter().map(|it| (&*it.class, it.is_classic)).collect();
    found.sort();
    let classic = ["A", "A$B", "C", "D"].map(|class| (class, true));
    assert_eq!(found, [&[("", false)][..], &classic, &[("E", false)]].concat());
}
