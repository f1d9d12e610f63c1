use super::{error_gain, optimality};
use crate::bank::Bank;
use crate::design::{Rule, Target};
use crate::forecast::Forecast;
use crate::log::Via;
use crate::logistic::SIGMOID;
use crate::normal::Evidence;
use crate::outlook::Outlook;
use crate::random::stream;
use crate::step::{Applies, Response, Step};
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
    /// For each item.
    forecasts: Vec<Forecast>,
    /// For each item.
    gains: Vec<f64>,
    scratch: Vec<f64>,
    /// For each question, whether it may still be picked.
    eligible: Vec<bool>,
    /// The questions that do not apply to this respondent, whose predictions are of no use.
    inapplicable: Vec<usize>,
}

impl Selector {
    pub fn new(bank: &Bank, rule: Rule, seed: u64, outlook: Outlook, applies: Applies) -> Self {
        let items = outlook.means.len();
        let mut eligible: Vec<bool> = bank.design().questions.iter().map(|settings| settings.is_open()).collect();
        let inapplicable: Vec<usize> =
            (0..eligible.len()).filter(|&question| eligible[question] && !applies(question)).collect();
        for &question in &inapplicable {
            eligible[question] = false;
        }
        Self {
            rule,
            seed,
            prior: (rule == Rule::Fisher).then(|| outlook.clone()),
            outlook,
            absorbed: 0,
            forecasts: vec![Forecast::default(); items],
            gains: vec![0.0; items],
            scratch: vec![0.0; 2 * items],
            eligible,
            inapplicable,
        }
    }

    /// Appends the next page to `steps`, or nothing once the adaptive part is over. Each pick is made as
    /// if those before it on the page had been answered, so that a page does not ask one thing twice.
    pub fn extend(&mut self, bank: &Bank, steps: &mut Vec<Step>, codes: &[f64]) {
        let design = bank.design();
        for step in &steps[self.absorbed..] {
            match step.response {
                Response::Answered => self.absorb(bank, step.question, codes),
                _ if design.same_order => self.anticipate(bank, step.question),
                _ => {}
            }
        }
        self.absorbed = steps.len();

        let asked = steps.iter().filter(|step| step.via.is_adaptive()).count();
        let mut before_page = None;
        for place in 0..design.page_size.min(design.length.saturating_sub(asked)) {
            if place > 0 {
                let previous = steps[steps.len() - 1].question;
                if !bank.structure.follow_ups[previous].is_empty() {
                    break;
                }
                before_page.get_or_insert_with(|| self.outlook.clone());
                self.anticipate(bank, previous);
            }
            let owed = self.limit_topics(bank, steps, design.length - asked - place);
            let has_enough = asked + place >= design.min_length && owed == 0;
            if has_enough && design.seconds > 0.0 {
                self.limit_time(bank, steps);
            }
            self.forecast(bank, steps);
            let may_stop = place == 0 && design.stops_on_precision() && has_enough;
            if may_stop && self.is_precise_enough(bank) {
                break;
            }
            let Some(step) = self.pick(bank, steps, codes) else { break };
            steps.push(step);
        }
        if let Some(outlook) = before_page {
            self.outlook = outlook;
        }
    }

    fn absorb(&mut self, bank: &Bank, question: usize, codes: &[f64]) {
        for item in bank.items_of(question).filter(|&item| is_evidence(bank, item, codes)) {
            let evidence = bank.items()[item].evidence(codes[item], self.outlook.belief(item));
            self.outlook.absorb(&bank.layout, item, evidence);
        }
    }

    /// Narrows the outlook as an answer to `question` is expected to.
    fn anticipate(&mut self, bank: &Bank, question: usize) {
        for item in bank.items_of(question) {
            let information = bank.layout.shapes[item].forecast(self.outlook.belief(item), &SIGMOID).information;
            let curvature = bank.layout.reach[item] * information;
            self.outlook.absorb(&bank.layout, item, Evidence { slope: 0.0, curvature });
        }
    }

    /// Drops the questions that were shown, or that the topics' limits rule out with `slots` picks to go. Returns how
    /// many questions the topics' minimums still call for.
    fn limit_topics(&mut self, bank: &Bank, steps: &[Step], slots: usize) -> usize {
        let design = bank.design();
        for step in steps {
            self.eligible[step.question] = false;
        }
        if design.topics.is_empty() {
            return 0;
        }
        let mut counts = vec![0; design.topics.len()];
        for topic in steps.iter().filter_map(|step| design.questions[step.question].topic) {
            counts[topic] += 1;
        }
        let owed = |topic: usize| design.topics[topic].min.saturating_sub(counts[topic]);
        let total = (0..counts.len()).map(owed).fold(0, usize::saturating_add);
        // Neither a full topic nor a lack of spare slots is ever undone, so questions only drop out.
        for (eligible, settings) in self.eligible.iter_mut().zip(&design.questions) {
            let has_room = settings.topic.is_none_or(|topic| counts[topic] < design.topics[topic].max);
            let is_affordable = slots > total || settings.topic.is_some_and(|topic| owed(topic) > 0);
            *eligible &= has_room && is_affordable;
        }
        total
    }

    /// Drops the questions that would leave too little time for the checks. Times are the expected ones and not the
    /// clock's, so that a slow reader is asked as much as a quick one.
    fn limit_time(&mut self, bank: &Bank, steps: &[Step]) {
        let design = bank.design();
        let spent: f64 = steps.iter().map(|step| design.questions[step.question].seconds).sum();
        let left = design.seconds - spent - design.checks as f64 * bank.structure.mean_seconds;
        for (eligible, settings) in self.eligible.iter_mut().zip(&design.questions) {
            *eligible &= settings.seconds <= left;
        }
    }

    fn forecast(&mut self, bank: &Bank, steps: &[Step]) {
        if matches!(self.rule, Rule::Random | Rule::Fixed) && !bank.design().stops_on_precision() {
            return;
        }
        let sigmoid = &*SIGMOID;
        for (item, (forecast, shape)) in self.forecasts.iter_mut().zip(&bank.layout.shapes).enumerate() {
            *forecast = shape.forecast(self.outlook.belief(item), sigmoid);
        }
        // A skipped question is still to be predicted, so it keeps its stake.
        let settled = steps.iter().filter(|step| is_settled(bank, step)).map(|step| step.question);
        for question in settled.chain(self.inapplicable.iter().copied()) {
            self.forecasts[bank.items_of(question)].fill(Forecast::default());
        }
    }

    fn is_precise_enough(&mut self, bank: &Bank) -> bool {
        let design = bank.design();
        let scales = error_gain::on_scales(bank, &self.outlook, &self.forecasts, &mut self.gains, &mut self.scratch);
        let error = match design.target {
            Target::Questions => error_gain::question_error(&bank.layout, &self.forecasts),
            Target::Scales => scales.mean_error,
        };
        scales.meet_their_stops && (design.stop_at == 0.0 || error <= design.stop_at)
    }

    fn pick(&mut self, bank: &Bank, steps: &[Step], codes: &[f64]) -> Option<Step> {
        let epsilon = if self.rule == Rule::Random { 1.0 } else { bank.design().epsilon };
        if epsilon > 0.0 {
            let mut random = stream(self.seed, steps.len() as u64);
            if random.random::<f64>() < epsilon {
                let count = self.candidates().count() as u32;
                let question = self.candidates().nth(random.random_range(0..count.max(1)) as usize)?;
                return Some(Step::shown(question, Via::Random, Some(epsilon / f64::from(count))));
            }
        }
        if self.rule == Rule::Fixed {
            return self.candidates().next().map(|question| Step::shown(question, Via::Rule, None));
        }
        self.weigh_items(bank, steps, codes);
        let mut best = None;
        let mut best_value = f64::NEG_INFINITY;
        for (question, answers_per_second) in bank.layout.answers_per_second.iter().enumerate() {
            let value = self.gain_of(bank, question) * answers_per_second;
            if value > best_value && self.eligible[question] {
                best = Some(question);
                best_value = value;
            }
        }
        best.map(|question| Step::shown(question, Via::Rule, None))
    }

    fn candidates(&self) -> impl Iterator<Item = usize> {
        (0..self.eligible.len()).filter(|&question| self.eligible[question])
    }

    #[inline]
    fn gain_of(&self, bank: &Bank, question: usize) -> f64 {
        let items = bank.items_of(question);
        if items.len() == 1 { self.gains[items.start] } else { self.joint_gain(bank, items) }
    }

    /// The items of one question overlap, so their gains do not add. They are discounted as if all measured the same
    /// `η`: then their precisions add, and the share of its variance that they explain levels off.
    fn joint_gain(&self, bank: &Bank, items: std::ops::Range<usize>) -> f64 {
        let mut gain = 0.0;
        let mut explained_singly = 0.0;
        let mut precision = 0.0;
        for item in items {
            let reach = bank.layout.reach[item];
            let explained = (self.forecasts[item].information * self.outlook.variances[item]).clamp(0.0, 0.999);
            gain += reach * self.gains[item];
            explained_singly += reach * explained;
            precision += reach * explained / (1.0 - explained);
        }
        let explained_jointly = precision / (1.0 + precision);
        if explained_singly > explained_jointly { gain * explained_jointly / explained_singly } else { gain }
    }

    fn weigh_items(&mut self, bank: &Bank, steps: &[Step], codes: &[f64]) {
        let Self { outlook, forecasts, gains, scratch, .. } = self;
        match (self.rule, &self.prior, bank.design().target) {
            (Rule::AOptimal, ..) => optimality::trace(outlook, forecasts, gains),
            (Rule::DOptimal, ..) => optimality::determinant(outlook, forecasts, gains),
            (Rule::EOptimal, ..) => optimality::largest_eigenvalue(outlook, forecasts, gains),
            (Rule::Fisher, Some(prior), _) => {
                let settled = steps.iter().filter(|step| is_settled(bank, step));
                let items = settled.flat_map(|step| bank.items_of(step.question));
                let reached = items.filter(|&item| bank.structure.is_reached(item, |link| codes[link] == 1.0));
                let answers = reached.map(|item| (item, Some(codes[item]).filter(|code| !code.is_nan())));
                optimality::fisher(bank, prior, outlook, answers, gains);
            }
            (.., Target::Questions) => error_gain::on_questions(&bank.layout, outlook, forecasts, gains, scratch),
            (.., Target::Scales) => _ = error_gain::on_scales(bank, outlook, forecasts, gains, scratch),
        }
    }
}

/// Whether planning counts the step's question as known.
fn is_settled(bank: &Bank, step: &Step) -> bool {
    step.response != Response::Skipped || bank.design().same_order
}

fn is_evidence(bank: &Bank, item: usize, codes: &[f64]) -> bool {
    !codes[item].is_nan() && bank.structure.is_reached(item, |link| codes[link] == 1.0)
}
