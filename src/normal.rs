/// A belief about one item's `η`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Normal {
    pub mean: f64,
    pub variance: f64,
}

/// The first and (negated) second derivative of an answer's log probability in the mean of `η`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Evidence {
    pub slope: f64,
    pub curvature: f64,
}
