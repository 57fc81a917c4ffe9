use super::*;

fn edited(language: Language, source: &str) -> Vec<String> {
    edits(language, source, &Donors::default()).iter().map(|edit| edit.apply_to(source)).collect()
}

#[test]
fn each_kind_of_slip_is_one_edit_from_the_right_program() {
    let body =
        "int f(int n, int m) { int s = 0; for (int i = 0; i < n; i++) s += i % m; return s; }";
    let java = format!("class A {{ {body} }}");
    let python =
        "def f(n, m):\n    s = 0\n    for i in range(n):\n        s += i % m\n    return s\n";
    let braces = [("i < n", "i <= n"), ("i++", "i--"), ("return s;", "s++; return s;")];
    let shared = [("s = 0", "s = 1"), ("s +=", "s ="), ("i % m", "i % n"), ("i % m", "m % i")];
    for (language, right) in [
        (Language::C, body),
        (Language::Cpp, body),
        (Language::Java, &java),
        (Language::Python, python),
    ] {
        for (from, to) in shared.iter().chain(&braces).filter(|(from, _)| right.contains(from)) {
            let wrong = right.replace(from, to);
            let is_right = |text: &String| text.replace("; ;", ";") == right;
            assert!(edited(language, &wrong).iter().any(is_right), "{language:?}: {wrong}");
        }
    }
}

/// Without the spaces, empty statements and needless braces that an edit may leave.
fn bare(text: &str) -> String {
    let words = text.replace([' ', '\n'], "");
    words.replace(";;", ";").replace("{;", "{").replace("};", "}")
}

#[test]
fn each_slip_of_layout_or_type_is_one_edit_from_the_right_program() {
    let right = "#define LAST 'z'\nint f(char *s, int n) { double t = 0; int k = 0;
        for (int i = 0; i < n; i++) { k = 0; if (s[i] == 'a') k++; else if (s[i] < LAST) { k--; t++; } t += k; }
        return t; }";
    for (from, to) in [
        ("'z'", "'y'"),
        ("== 'a'", "= 'a'"),
        ("== 'a'", "== 'A'"),
        ("else if", "if"),
        ("{ k--; t++; }", "k--; t++;"),
        ("t++; } t += k;", "t++; t += k; }"),
        ("t += k; }", "} t += k;"),
        ("for (int i = 0; i < n; i++) { k = 0;", "k = 0; for (int i = 0; i < n; i++) {"),
        ("i++) {", "i++); {"),
        ("double t", "int t"),
    ] {
        let wrong = right.replace(from, to);
        let is_right = |text: &String| bare(text) == bare(right);
        assert!(edited(Language::C, &wrong).iter().any(is_right), "{wrong}");
    }
}

#[test]
fn no_edit_is_a_slip_that_nobody_makes() {
    let source = "int f(char *s) { while (*s == '+') { *s++ = '\\0'; } return 0; }";
    for edited in edited(Language::C, source) {
        for unlikely in ["<= '+'", "> '+'", "= '\\n';", "'\\0'; return 0;"] {
            assert!(!edited.contains(unlikely), "{edited}");
        }
    }
}

#[test]
fn an_indent_is_one_edit() {
    let right = "def f(xs):\n    n = 0\n    for x in xs:\n        if x:\n            n += x\n        n *= 2\n    return n\n";
    for (from, to) in [
        ("        n *=", "            n *="),
        ("        n *=", "    n *="),
        ("    return", "        return"),
    ] {
        let wrong = right.replace(from, to);
        let is_right = |text: &String| {
            let lines = text.lines().filter(|line| line.trim() != "pass");
            lines.eq(right.lines())
        };
        assert!(edited(Language::Python, &wrong).iter().any(is_right), "{wrong}");
    }
}

#[test]
fn a_mutant_changes_one_line_and_spreading_keeps_the_right_number() {
    let right = "int f(int a, int b) {\n  float m = a;\n  if (b > m)\n    m = b;\n  return m;\n}\n";
    let all = mutants(Language::C, right);
    assert!(all.len() > 20);
    for mutant in &all {
        let wrong = mutant.apply_to(right);
        let changed = Vec::from_iter(right.lines().zip(wrong.lines()).filter(|(a, b)| a != b));
        assert_eq!(changed.len(), 1, "{wrong}");
        assert_eq!(mutant.lines(right), [changed[0].0.trim(), changed[0].1.trim()]);
    }
    for (count, most) in (0..30).flat_map(|count| (0..30).map(move |most| (count, most))) {
        assert_eq!(spread(vec![(); count], most).len(), count.min(most));
    }
}

/// Students' cases are scored on mutants, so a change here moves scores, and needs an upgrade step.
#[test]
fn the_mutants_of_a_program_stay_the_same() {
    let c = "long best(int *xs, int n) {\n  long most = xs[0];\n  for (int i = 1; i < n; i++) {\n    if (xs[i] % 2 == 0 && xs[i] != 'a')\n      continue;\n    most = xs[i] > most ? xs[i] : most;\n  }\n  return most;\n}\n";
    let python = "def best(xs):\n    most = xs[0]\n    for x in xs[1:]:\n        if x > most and x % 2:\n            most = max(x, 0.5)\n    return most\n";
    let java = format!("class Lab {{ static {}}}\n", c.replace("int *xs", "int[] xs"));
    let mut listed = String::new();
    for (language, right) in [(Language::C, c), (Language::Python, python), (Language::Java, &java)]
    {
        for mutant in mutants(language, right) {
            listed += &format!(
                "{language:?} {} {:?}: {}\n",
                mutant.line,
                mutant.kind,
                mutant.lines(right)[1]
            );
        }
    }
    insta::assert_snapshot!(listed);
}

#[test]
fn no_piece_of_a_program_panics() {
    let source = "#define É 'é'\nint main() { int é = 1; for (;;) { if (é < 2) printf(\"é%d\", -é--1); else é = 'é'; } }";
    for language in [Language::C, Language::Cpp, Language::Java, Language::Python] {
        for (end, _) in source.char_indices() {
            assert!(edited(language, &source[..end]).iter().all(|text| text != &source[..end]));
        }
    }
}
