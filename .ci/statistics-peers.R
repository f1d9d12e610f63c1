# Weighted toplines against the survey package, and the imputations as mice reads them.
suppressMessages({
  library(survey)
  library(mice)
})
askfew <- normalizePath("target/release/askfew")
table <- na.omit(read.csv(file.path(Sys.getenv("ASKFEW_TEST_DATA"), "bfi.csv")))
run <- function(command) stopifnot(system(paste(shQuote(askfew), command), ignore.stdout = TRUE, ignore.stderr = TRUE) == 0)
setwd(tempdir())
set.seed(1)

write.csv(table[c(TRUE, FALSE), ], "pilot.csv", row.names = FALSE)
field <- table[c(FALSE, TRUE), ]
write.csv(field, "field.csv", row.names = FALSE)
run("init pilot.csv --out study")
run("fit study pilot.csv")
run("replay study field.csv --checks 4 --record records.jsonl")
run("replay study field.csv --checks 0 --out before.csv")
records <- lapply(readLines("records.jsonl"), jsonlite::fromJSON)
weights <- data.frame(interview_id = sapply(records, `[[`, "id"), w = exp(rnorm(nrow(field), 0.2 * field[[1]], 0.4)))
write.csv(weights, "weights.csv", row.names = FALSE)
run("import study records.jsonl weights.csv")
run("estimate study --weight w --out toplines.csv")
ours <- read.csv("toplines.csv")
before <- read.csv("before.csv")

theirs <- t(sapply(names(field), function(question) {
  entry <- function(record) record$log[match(question, record$log$question), ]
  entries <- do.call(rbind, lapply(records, entry))
  odds <- ifelse(entries$via %in% "check", 1 / entries$probability, 0)
  parts <- data.frame(
    filled = before[[question]], unasked = as.numeric(!entries$via %in% "rule"),
    odds = odds, miss = odds * (field[[question]] - before[[question]])
  )
  means <- svymean(~ filled + unasked + odds + miss, svydesign(~1, weights = weights$w, data = parts))
  found <- svycontrast(means, if (any(odds > 0)) quote(filled + unasked * miss / odds) else quote(filled))
  c(coef(found), SE(found))
}))
ratios <- na.omit(ours$se / theirs[, 2])
cat(sprintf(
  "Weighted means differ from the survey package's by %.1g at most. Standard errors are %.2f to %.2f times its, and %.2f at the median.\n",
  max(abs(ours$mean - theirs[, 1])), min(ratios), max(ratios), median(ratios)
))
stopifnot(abs(ours$mean - theirs[, 1]) < 1e-4, length(ratios) == ncol(field), ratios > 0.999, min(ratios) < 1.001, median(ratios) < 1.1)

run("export study --imputations 10 --out imputed.csv")
imputed <- suppressWarnings(as.mids(read.csv("imputed.csv")))
slope <- summary(pool(with(imputed, lm(A3 ~ A2))))[2, ]
whole <- coef(lm(A3 ~ A2, field))[[2]]
cat(sprintf("mice pools a slope of %.2f (%.2f), and the full table gives %.2f.\n", slope$estimate, slope$std.error, whole))
stopifnot(imputed$m == 10, abs(slope$estimate - whole) < 3 * slope$std.error)
