//! The web files that the build script made from `www/` and the engine.

use askfew_study::site::Bundle;

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub static BUNDLE: Bundle = Bundle { build: BUILD, files: FILES };
