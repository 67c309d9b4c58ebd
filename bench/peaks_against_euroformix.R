# Times an installed EuroForMix through its documented functions, with calcMLE's defaults.
# Arguments: evidence, references, frequencies, kit, queried, contributors, forward stutter, threads.
# The last line printed is: seconds fitting, then log10 likelihoods under Hp and Hd.
suppressMessages(library(euroformix))
given <- commandArgs(trailingOnly = TRUE)
samples <- sample_tableToList(tableReader(given[1]))
queried <- sample_tableToList(tableReader(given[2]))[given[5]]
frequencies <- freqImport(given[3])[[1]]
fit <- function(...) {
  calcMLE(as.integer(given[6]), samples, frequencies, queried, kit = given[4], FWS = as.logical(given[7]),
          maxThreads = as.integer(given[8]), ...)$fit
}
fitting <- system.time(fits <- list(fit(condOrder = 1), fit(condOrder = 0, knownRef = 1)))[["elapsed"]]
for (one in fits) print(one$thetahat2)
cat("\n", fitting, sapply(fits, function(one) one$loglik / log(10)), "\n")
