//! The two ways in which points are rounded. Each adds zero, which turns -0 into 0.

/// Rounds to two decimal places.
pub fn to_hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}

/// Removes the floating-point error of a sum, and nothing more.
pub fn without_float_error(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}
