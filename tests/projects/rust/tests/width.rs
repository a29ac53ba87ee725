#[test]
fn counts_digits() {
    assert_eq!(columns::width(1234), 4);
}
