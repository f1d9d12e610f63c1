use crate::call::Context;
use crate::failure::Result;
use crate::job::{Interviews, Job};
use askfew_study::counts::Keep;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Which interviews count, and how.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub(crate) struct Scope {
    pub by: Option<Vec<String>>,
    pub weight: Option<String>,
    pub unweighted: Option<bool>,
    pub previews: Option<bool>,
    /// Also gives the change since the pilot.
    pub since_pilot: Option<bool>,
}

impl Scope {
    pub fn request(&self) -> askfew_study::estimate::Request {
        askfew_study::estimate::Request {
            by: self.by.clone().unwrap_or_default(),
            weight: self.weight.clone().filter(|name| !name.is_empty()),
            unweighted: self.unweighted == Some(true),
        }
    }

    pub fn keep(&self) -> Keep {
        Keep { previews: self.previews == Some(true), ..Keep::default() }
    }

    /// A job whose dataset has the pilot as its earlier wave, if that was asked for.
    pub fn job<R: Serialize + 'static>(
        &self,
        context: &Context,
        keep: Keep,
        work: impl Fn(&mut Interviews) -> Result<R> + Send + Sync + 'static,
    ) -> Result<Job<R>> {
        let pilot = (self.since_pilot == Some(true)).then(|| context.pilots.get(&context.files)).transpose()?;
        let other_inputs = format!("{:?}", pilot.as_ref().map(|pilot| &pilot.sources));
        let job = Job::new(context.files.project()?, keep, move |interviews| {
            if let Some(pilot) = &pilot {
                let (wave, notices) = interviews.project.wave_from_table(&pilot.table, interviews.dataset)?;
                interviews.dataset.earlier = Some(wave.into());
                interviews.notices.extend(notices);
            }
            work(interviews)
        });
        Ok(job.with_other_inputs(other_inputs))
    }
}
