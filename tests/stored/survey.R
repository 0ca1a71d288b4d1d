# Makes survey.csv, which test_design.py compares with. It needs R's package survey, 4.5. From the folder tests:
#   ../.venv/bin/python findings_helpers.py | Rscript stored/survey.R > stored/survey.csv
suppressMessages(library(survey))
d <- read.csv(file("stdin"))
cat("case,what,topic,estimate,error,low,high\n")
put <- function(...) cat(paste(sapply(list(...), function(x) if (is.numeric(x)) sprintf("%.12g", x) else x), collapse = ","), "\n", sep = "")

for (case in c("weighted", "clustered", "weighted clustered")) for (t in 0:3) {
  d$w <- if (grepl("weighted", case)) d$weight else 1
  d$y <- as.numeric(d$topic == t | d$further == t)
  d$heading <- as.numeric(d$topic %in% 0:1 | d$further %in% 0:1)
  design <- svydesign(ids = if (grepl("clustered", case)) ~site else ~1, weights = ~w, data = d)
  share <- function(what, topic, formula, part) {
    mean <- svymean(formula, part)
    limits <- attr(svyciprop(formula, part, method = "wilson", df = degf(design)), "ci")
    put(case, what, topic, coef(mean)[[1]], SE(mean)[[1]], limits[[1]], limits[[2]])
  }
  share("all", t, ~y, design)
  share("team a", t, ~y, subset(design, team == "a"))
  if (t == 0) share("all", 4, ~heading, design)
  model <- function(what, term, formula, ...) {
    fit <- svyglm(formula, design, ...)
    put(case, what, t, coef(fit)[[term]], SE(fit)[[term]], "", "")
  }
  for (each in 0:3) design$variables[[paste0("has", each)]] <- as.numeric(d$topic == each | d$further == each)
  model("by treated", "treated", y ~ treated + age)
  model("outcome rating", paste0("has", t), rating ~ has0 + has1 + has2 + has3 + age)
  model("outcome stays", paste0("has", t), stays ~ has0 + has1 + has2 + has3 + age, family = quasibinomial, epsilon = 1e-14)
}
