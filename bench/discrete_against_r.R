# Times an installed R likeLTD through its documented functions. Arguments: evidence, references, cores.
# The last line printed is: threads, seconds spent choosing them, seconds fitting, WoE.
suppressMessages(library(likeLTD))
given <- commandArgs(trailingOnly = TRUE)
case <- list(cspFile = given[1], refFile = given[2], kit = "Identifiler", ethnic = "EA1",
             nUnknowns = 1, doDropin = FALSE, adj = 1, fst = 0.02)
sides <- lapply(c(prosecution.hypothesis, defence.hypothesis),
                function(side) optimisation.params(do.call(side, case)))

wall <- function(work) system.time(work)[["elapsed"]]
use <- function(threads) .Call(.cpp.set_nbthreads, as.integer(threads))
probe <- function(threads) {
  use(threads)
  wall(for (side in sides) for (i in 1:500) side$fn((side$lower + side$upper) / 2))
}
probing <- wall(threads <- which.min(sapply(seq_len(as.integer(given[3])), probe)))
invisible(use(threads))
fitting <- wall(result <- evaluate(sides[[1]], sides[[2]], progBar = FALSE, interim = FALSE, seed.input = 1))
cat("\n", threads, probing, fitting, tail(result$WoE, 1), "\n")
