# Reads mcl's files with posterior and CmdStanR, and compares R-hat and ESS with mcl's.
work <- commandArgs(trailingOnly = TRUE)[1]
ours <- jsonlite::fromJSON(file.path(work, "summary.json"))$variables

compare <- function(what, draws, names) {
  theirs <- posterior::summarise_draws(draws, "mean", "rhat", "ess_bulk", "ess_tail")
  theirs <- theirs[match(names, theirs$variable), ]
  for (figure in c("mean", "rhat", "ess_bulk", "ess_tail")) {
    error <- max(abs(as.numeric(theirs[[figure]]) / ours[[figure]] - 1))
    cat(sprintf("%-32s largest relative difference %.1e\n", paste(what, figure), error))
    stopifnot(error <= 5e-4)
  }
}

table <- read.csv(file.path(work, "draws.csv"), check.names = FALSE, encoding = "UTF-8")
compare("posterior", posterior::as_draws_df(table), ours$name)

fit <- cmdstanr::read_cmdstan_csv(Sys.glob(file.path(work, "stan_*.csv")))
positions <- replace(ours$name, startsWith(ours$name, "theta"), sprintf("theta[%d]", 1:8))
compare("CmdStanR", fit$post_warmup_draws, positions)
