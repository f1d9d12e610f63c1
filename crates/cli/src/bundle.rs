//! The web files that the build script made: `BUNDLE` for respondents' sites, and `STUDIO` for the studio alone.

use askfew_study::site::Bundle;

include!(concat!(env!("OUT_DIR"), "/assets.rs"));
