use crossterm::event::KeyModifiers;
use rand::Rng;

use super::*;
use crate::random::seeded;

fn press(builder: &mut Builder, keys: &str) {
    for key in keys.chars() {
        builder.handle(Event::Key(
            if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) }.into(),
        ));
    }
}

fn drag(builder: &mut Builder, spots: &[(u16, u16)]) {
    let left = MouseButton::Left;
    let kinds = std::iter::once(MouseEventKind::Down(left))
        .chain(std::iter::repeat(MouseEventKind::Drag(left)));
    for (kind, &(row, col)) in kinds.zip(spots).chain([(MouseEventKind::Up(left), &(0, 0))]) {
        builder.handle(Event::Mouse(MouseEvent {
            kind,
            row,
            column: 2 * col + 1,
            modifiers: KeyModifiers::NONE,
        }));
    }
}

#[test]
fn a_map_is_built_saved_and_loaded() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("map.txt");
    let mut builder = Builder::new(None).unwrap();
    press(&mut builder, "-----[[[[[llllg");
    drag(&mut builder, &[(0, 2), (1, 2), (2, 2), (3, 2)]);
    assert!(builder.view().below[0].contains("distance 12"));
    press(&mut builder, &format!("qnw{}\nq", file.display()));
    assert_eq!(
        (fs::read_to_string(&file).unwrap().as_str(), &builder.mode),
        ("5 5\n0 4\n2 7 12 17\n", &Mode::Done)
    );
    assert_eq!(Builder::new(Some(file)).unwrap().history.now, builder.history.now);
}

#[test]
fn one_drag_is_one_step_of_undo() {
    let mut builder = Builder::new(None).unwrap();
    drag(&mut builder, &[(0, 0), (1, 0), (2, 0)]);
    assert_eq!(builder.history.now.start, (2, 0));
    press(&mut builder, "u");
    assert_eq!(builder.history.now, EditedMap::blank());
    press(&mut builder, "r");
    assert_eq!(builder.history.now.start, (2, 0));
}

#[test]
fn a_map_that_the_lab_cannot_read_is_not_saved() {
    let folder = tempfile::tempdir().unwrap();
    let mut builder = Builder::new(Some(folder.path().join("map.txt"))).unwrap();
    press(&mut builder, &"+]".repeat(30));
    drag(&mut builder, &(1..1024).map(|cell| (cell / 32, cell % 32)).collect::<Vec<_>>());
    press(&mut builder, "w");
    assert!(
        builder.message.contains("the lab reads 2048") && !folder.path().join("map.txt").exists()
    );
}

#[test]
fn any_keys_leave_a_valid_map_and_can_be_undone() {
    let (mut builder, random) = (Builder::new(None).unwrap(), &mut seeded(1));
    for _ in 0..3000 {
        press(
            &mut builder,
            &char::from(b"+--[[]hjkl sgur"[random.random_range(0..15)]).to_string(),
        );
        assert_eq!(lab_objection(&builder.history.now.map()), None);
    }
    press(&mut builder, &"u".repeat(3000));
    assert_eq!(builder.history.now, EditedMap::blank());
}
