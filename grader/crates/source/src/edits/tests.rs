use super::*;

fn edited(language: Language, source: &str) -> Vec<String> {
    let all = sites(language, source);
    let edits = all.iter().flat_map(|site| &site.edits);
    edits.map(|edit| edit.apply(source, &(0..source.len()))).collect()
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

#[test]
fn only_a_loop_holds_other_sites() {
    let source = "int g = 1; int main() { int a, b = 2; vector<int> v(b, 0);
        sort(v.begin(), v.end(), [&](int x, int y) { return x < y; });
        do { if (a) continue; else cout << a; } while (b--); }";
    let all = sites(Language::Cpp, source);
    let plain: Vec<_> = all.iter().filter(|site| site.role != Role::Loop).collect();
    let texts: Vec<_> = plain.iter().map(|site| &source[site.span.clone()]).collect();
    assert_eq!(texts, ["", "2", "b", "0", "return x < y;", "a", "continue;", "cout << a;", "b--"]);
    assert!(matches!(&plain[0].role, Role::NoValue { name, .. } if name == "a"));
    assert_eq!(plain[7].role, Role::Print);
}

#[test]
fn no_piece_of_a_program_panics() {
    let source = "int main() { int é = 1; for (;;) { if (é < 2) printf(\"é%d\", -é--1); } }";
    for language in [Language::C, Language::Cpp, Language::Java, Language::Python] {
        for (end, _) in source.char_indices() {
            assert!(edited(language, &source[..end]).iter().all(|text| text != &source[..end]));
        }
    }
}
