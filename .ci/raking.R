# Raked shares and their standard errors beside R's survey package, where everyone is asked everything. The data are
# that package's samples of California schools, from the state's Academic Performance Index.
suppressMessages(library(survey))
data(api)
askfew <- function(...) stopifnot(system2(Sys.getenv("ASKFEW", "target/release/askfew"), c(...), stdout = FALSE) == 0)
work <- tempfile()
dir.create(work)

QUESTIONS <- c("comp.imp", "awards", "both")
RAKED <- c("stype", "sch.wide")
id_of <- function(name) gsub(".", "_", name, fixed = TRUE)

survey_toml <- function(weighting) {
  question <- function(name) sprintf('[[question]]\nid = "%s"\ntext = "%s"\nlabels = ["No", "Yes"]', id_of(name), name)
  targets <- function(name) {
    shares <- prop.table(table(apipop[[name]]))
    sprintf("%s = { %s }", id_of(name), paste(names(shares), "=", format(shares, digits = 15), collapse = ", "))
  }
  c(
    'url_parameters = ["stype", "sch_wide", "pw", "dnum", "poor"]',
    "[adaptive]", "length = 0", sprintf("checks = %d", length(QUESTIONS)),
    "[weighting]", 'base = "pw"', "max_weight = 100", weighting,
    "[weighting.targets]", sapply(RAKED, targets),
    sapply(QUESTIONS, question)
  )
}

our_shares <- function(name, schools, weighting) {
  study <- file.path(work, name)
  dir.create(study)
  inside <- function(file) file.path(study, file)
  writeLines(survey_toml(weighting), inside("survey.toml"))
  columns <- schools[c(QUESTIONS, RAKED, "pw", "dnum", "poor")]
  write.csv(setNames(columns, id_of(names(columns))), inside("schools.csv"), row.names = FALSE)
  askfew("replay", study, inside("schools.csv"), "--record", inside("records.jsonl"))
  askfew("import", study, inside("records.jsonl"))
  askfew("estimate", study, "--shares", "--by", "poor", "--out", inside("shares.csv"))
  subset(read.csv(inside("shares.csv")), label == "Yes")
}

compare <- function(name, schools, weighting, ...) {
  schools$poor <- ifelse(schools$meals > 50, "poor", "other")
  ours <- our_shares(name, schools, weighting)
  totals <- colSums(model.matrix(reformulate(RAKED), apipop))
  design <- calibrate(svydesign(..., weights = ~pw, data = schools), reformulate(RAKED), totals, calfun = "raking")
  for (row in split(ours, seq_len(nrow(ours)))) {
    members <- if (row$group == "") design else subset(design, poor == row$group)
    theirs <- svymean(reformulate(QUESTIONS[id_of(QUESTIONS) == row$question]), members)
    ratio <- row$se / SE(theirs)[2]
    cat(sprintf("%-10s %-9s %-6s share %.4f, R's %.4f; se %.3f times R's\n",
                name, row$question, row$group, row$share, coef(theirs)[2], ratio))
    stopifnot(abs(row$share - coef(theirs)[2]) < 1e-5, abs(ratio - 1) < 0.05)
  }
  stopifnot(nrow(ours) == 3 * length(QUESTIONS))
}

compare("simple", apisrs, "", ids = ~1)
compare("stratified", apistrat, 'strata = "stype"', ids = ~1, strata = ~stype)
compare("clustered", apiclus1, 'clusters = "dnum"', ids = ~dnum)
