//! The disk, which `askfew_study` never touches. This reads a project from a study's folder, and writes its outputs.

mod files;
mod published;
mod screen;
mod study;
mod tables;

pub use files::{read_text, write_bytes, write_file};
pub use published::{is_published_file, published_files};
pub use screen::ForScreen;
pub use study::{Study, fresh_pin, give_new_id};
pub use tables::{find_dictionary, read_bytes, read_table, save, save_table};
