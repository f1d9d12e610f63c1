pub const RESERVED: [&str; 1] = ["interview_id"];
