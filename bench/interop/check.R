# Reads mcl's files with posterior and CmdStanR, and compares R-hat and ESS with mcl's.
runs <- file.path(commandArgs(trailingOnly = TRUE)[1], "runs")
read_table <- function(run) read.csv(file.path(runs, run, "draws.csv"), check.names = FALSE, encoding = "UTF-8")
read_stan <- function(run) {
  # It warns that E-BFMI needs an energy, which independent draws do not have.
  suppressWarnings(suppressMessages(cmdstanr::as_cmdstan_fit(Sys.glob(file.path(runs, run, "stan_*.csv")))))
}

for (run in list.files(runs)) {
  table <- read_table(run)
  fit <- read_stan(run)
  first <- names(table)[4]
  stopifnot(all.equal(as.numeric(fit$draws(first)), table[[first]], tolerance = 1e-15))
  found <- fit$diagnostic_summary(c("divergences", "treedepth"), quiet = TRUE)
  stopifnot(sum(found$num_divergent) == sum(table[["divergent__"]]))
  stopifnot((sum(found$num_max_treedepth, na.rm = TRUE) > 0) == (run == "deep"))
  cat(sprintf("CmdStanR, %-22s the draws and the diagnostics are equal\n", run))
}

ours <- jsonlite::fromJSON(file.path(runs, "schools", "summary.json"))$variables
compare <- function(what, draws, names) {
  theirs <- posterior::summarise_draws(draws, "mean", "rhat", "ess_bulk", "ess_tail")
  theirs <- theirs[match(names, theirs$variable), ]
  for (figure in c("mean", "rhat", "ess_bulk", "ess_tail")) {
    error <- max(abs(as.numeric(theirs[[figure]]) / ours[[figure]] - 1))
    cat(sprintf("%-32s largest relative difference %.1e\n", paste(what, figure), error))
    stopifnot(error <= 5e-4)
  }
}

compare("posterior", posterior::as_draws_df(read_table("schools")), ours$name)
positions <- replace(ours$name, startsWith(ours$name, "theta"), sprintf("theta[%d]", 1:8))
compare("CmdStanR", read_stan("schools")$draws(), positions)
