/// How many columns a number takes when it is printed.
pub fn width(number: i64) -> usize {
    itoa::Buffer::new().format(number).len()
}
