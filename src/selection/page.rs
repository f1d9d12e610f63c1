use super::forecast::Forecast;
use super::outlook::Outlook;
use super::{error_gain, optimality};
use crate::bank::Bank;
use crate::design::{Rule, Target};
use crate::interview::{Response, Step, Via};
use crate::likelihood::Evidence;
use crate::logistic::SIGMOID;
use crate::random::stream;
use rand::RngExt;

/// Picks one respondent's adaptive questions, a page at a time.
#[derive(Debug, Clone)]
pub(crate) struct Selector {
    rule: Rule,
    seed: u64,
    /// The outlook before any answer, which only the Fisher rule returns to.
    prior: Option<Outlook>,
    outlook: Outlook,
    /// How many steps `outlook` holds.
    absorbed: usize,
    forecasts: Vec<Forecast>,
    gains: Vec<f64>,
    scratch: Vec<f64>,
    eligible: Vec<bool>,
}

impl Selector {
    pub fn new(rule: Rule, seed: u64, outlook: Outlook) -> Self {
        let count = outlook.means.len();
        Self {
            rule,
            seed,
            prior: (rule == Rule::Fisher).then(|| outlook.clone()),
            outlook,
            absorbed: 0,
            forecasts: vec![Forecast::default(); count],
            gains: vec![0.0; count],
            scratch: vec![0.0; 2 * count],
            eligible: vec![true; count],
        }
    }

    /// Appends the next page to `steps`, or nothing once the adaptive part is over. Each pick is made as
    /// if those before it on the page had been answered, so that a page does not ask one thing twice.
    pub fn extend(&mut self, bank: &Bank, steps: &mut Vec<Step>) {
        let design = bank.design();
        for step in &steps[self.absorbed..] {
            match step.response {
                Response::Answered(code) => {
                    let evidence = bank.items()[step.item].evidence(code, self.outlook.belief(step.item));
                    self.outlook.absorb(&bank.layout, step.item, evidence);
                }
                _ if design.same_order => self.anticipate(bank, step.item),
                _ => {}
            }
        }
        self.absorbed = steps.len();

        let asked = steps.iter().filter(|step| step.via != Via::Always).count();
        let mut before_page = None;
        for place in 0..design.page_size.min(design.length.saturating_sub(asked)) {
            if place > 0 {
                before_page.get_or_insert_with(|| self.outlook.clone());
                self.anticipate(bank, steps[steps.len() - 1].item);
            }
            let owed = self.mark_eligible(bank, steps, design.length - asked - place);
            let may_stop = place == 0 && design.stop_at > 0.0 && asked >= design.min_length && owed == 0;
            if may_stop || !matches!(self.rule, Rule::Random | Rule::Fixed | Rule::Fisher) {
                self.forecast(bank, steps);
            }
            if may_stop && self.expected_error(bank) <= design.stop_at {
                break;
            }
            let Some(step) = self.pick(bank, steps) else { break };
            steps.push(step);
        }
        if let Some(outlook) = before_page {
            self.outlook = outlook;
        }
    }

    /// Narrows the outlook as an answer to `item` is expected to.
    fn anticipate(&mut self, bank: &Bank, item: usize) {
        let curvature = bank.layout.shapes[item].forecast(self.outlook.belief(item), &SIGMOID).information;
        self.outlook.absorb(&bank.layout, item, Evidence { slope: 0.0, curvature });
    }

    /// Returns how many questions the topics' minimums still call for.
    fn mark_eligible(&mut self, bank: &Bank, steps: &[Step], slots: usize) -> usize {
        let design = bank.design();
        steps.iter().for_each(|step| self.eligible[step.item] = false);
        if design.quotas.is_empty() {
            return 0;
        }
        let mut counts = vec![0; design.quotas.len()];
        steps.iter().filter_map(|step| design.terms[step.item].topic).for_each(|topic| counts[topic] += 1);
        let owed = |topic: usize| design.quotas[topic].min.saturating_sub(counts[topic]);
        let total = (0..counts.len()).map(owed).fold(0, usize::saturating_add);
        // Neither a full topic nor a lack of spare slots is ever undone, so questions only drop out.
        for (eligible, term) in self.eligible.iter_mut().zip(&design.terms) {
            *eligible &= term.topic.is_none_or(|topic| counts[topic] < design.quotas[topic].max)
                && (slots > total || term.topic.is_some_and(|topic| owed(topic) > 0));
        }
        total
    }

    fn forecast(&mut self, bank: &Bank, steps: &[Step]) {
        let sigmoid = &*SIGMOID;
        for (item, (forecast, shape)) in self.forecasts.iter_mut().zip(&bank.layout.shapes).enumerate() {
            *forecast = shape.forecast(self.outlook.belief(item), sigmoid);
        }
        // A skipped question is still to be predicted, so it keeps its stake.
        for step in steps.iter().filter(|step| step.response != Response::Skipped || bank.design().same_order) {
            self.forecasts[step.item] = Forecast::default();
        }
    }

    fn expected_error(&mut self, bank: &Bank) -> f64 {
        match bank.design().target {
            Target::Questions => error_gain::question_error(&bank.layout, &self.forecasts),
            Target::Scales => {
                error_gain::on_scales(bank, &self.outlook, &self.forecasts, &mut self.gains, &mut self.scratch)
            }
        }
    }

    fn pick(&mut self, bank: &Bank, steps: &[Step]) -> Option<Step> {
        let epsilon = if self.rule == Rule::Random { 1.0 } else { bank.design().epsilon };
        if epsilon > 0.0 {
            let mut random = stream(self.seed, steps.len() as u64);
            if random.random::<f64>() < epsilon {
                let count = self.candidates().count() as u32;
                let item = self.candidates().nth(random.random_range(0..count.max(1)) as usize)?;
                return Some(Step::shown(item, Via::Random, Some(epsilon / f64::from(count))));
            }
        }
        if self.rule == Rule::Fixed {
            return self.candidates().next().map(|item| Step::shown(item, Via::Rule, None));
        }
        self.weigh(bank, steps);
        let mut best = (None, f64::NEG_INFINITY);
        for (item, ((&eligible, gain), rate)) in
            self.eligible.iter().zip(&self.gains).zip(&bank.layout.answer_rate).enumerate()
        {
            if gain * rate > best.1 && eligible {
                best = (Some(item), gain * rate);
            }
        }
        best.0.map(|item| Step::shown(item, Via::Rule, None))
    }

    fn candidates(&self) -> impl Iterator<Item = usize> {
        self.eligible.iter().enumerate().filter(|(_, eligible)| **eligible).map(|(item, _)| item)
    }

    fn weigh(&mut self, bank: &Bank, steps: &[Step]) {
        let Self { outlook, forecasts, gains, scratch, .. } = self;
        match (self.rule, &self.prior, bank.design().target) {
            (Rule::AOptimal, ..) => optimality::trace(outlook, forecasts, gains),
            (Rule::DOptimal, ..) => optimality::determinant(outlook, forecasts, gains),
            (Rule::EOptimal, ..) => optimality::largest_eigenvalue(outlook, forecasts, gains),
            (Rule::Fisher, Some(prior), _) => {
                let counted =
                    steps.iter().filter(|step| step.response != Response::Skipped || bank.design().same_order);
                optimality::fisher(bank, prior, outlook, counted.map(|step| (step.item, step.code())), gains);
            }
            (.., Target::Questions) => error_gain::on_questions(&bank.layout, outlook, forecasts, gains, scratch),
            (.., Target::Scales) => _ = error_gain::on_scales(bank, outlook, forecasts, gains, scratch),
        }
    }
}
