# Rscript peers.R TASK FILE fits one task, and prints its CPU seconds.
args <- commandArgs(TRUE)
task <- args[1]
d <- read.csv(args[2])
timed <- function(fit) cat(sum(system.time(suppressWarnings(fit))[1:2]), "\n")

if (task %in% c("gam", "bam")) {
  suppressMessages({ library(mgcv); library(dlnm) })
  d$f <- factor(d$place)
  cb <- crossbasis(d$exposure, lag = 21, group = d$f, argvar = list(fun = "cr", knots = -3:3),
                   arglag = list(fun = "cr", knots = c(0, 7, 14, 21), intercept = FALSE))
  model <- cases ~ cb + s(time) + s(time, f, bs = "fs", k = 5) + density + quintile + offset(log(population))
  # bam fails on the cross-basis penalties, so it fits the easier model without them.
  if (task == "gam") timed(gam(model, quasipoisson, d, paraPen = list(cb = cbPen(cb)), method = "REML"))
  if (task == "bam") timed(bam(model, quasipoisson, d, discrete = TRUE))
}
if (task %in% c("london_glm", "london_gam")) {
  suppressMessages({ library(mgcv); library(dlnm); library(splines) })
  model <- death ~ cb + ns(time, 8 * 14) + factor(dow)
  if (task == "london_glm") timed({
    cb <- crossbasis(d$tmean, lag = 21, arglag = list(knots = logknots(21, 3)),
                     argvar = list(fun = "bs", degree = 2, knots = quantile(d$tmean, c(0.1, 0.75, 0.9))))
    glm(model, quasipoisson, d)
  })
  if (task == "london_gam") {
    cb <- crossbasis(d$tmean, lag = 21, argvar = list(fun = "ps"), arglag = list(fun = "ps"))
    timed(gam(model, quasipoisson, d, paraPen = list(cb = cbPen(cb)), method = "REML"))
  }
}
if (task == "arima") {
  suppressMessages(library(forecast))
  timed(for (y in d) auto.arima(ts(y, frequency = 7)))
}
if (task == "lme") {
  library(nlme)
  timed(lme(y ~ lag1 + lag2 + weekend, d, ~ lag1 + lag2 | place, weights = varIdent(form = ~ 1 | place),
            control = lmeControl(maxIter = 500, msMaxIter = 500, returnObject = TRUE)))
}
if (task %in% c("lmtp", "lmtp_matched", "lmtp_t4")) {
  suppressMessages({ library(lmtp); library(SuperLearner) })
  # lmtp has no argument for the folds themselves, so its method that draws them is replaced.
  given <- lapply(sort(unique(d$fold)), function(v) origami::make_fold(v, which(d$fold != v), which(d$fold == v)))
  lmtp:::LmtpTask$set("private", "make_folds", function(V) given, overwrite = TRUE)
}
if (task == "lmtp_t4") {
  learners <- c("SL.mean", "SL.glm", "SL.earth", "SL.ranger")
  timed(lmtp_tmle(d, paste0("A_", 1:4), "Y", time_vary = as.list(paste0("L_", 1:4)), mtp = TRUE, folds = 2,
                  shift = function(data, a) ifelse(data[[a]] >= 2, data[[a]] - 1, data[[a]]),
                  learners_outcome = learners, learners_trt = learners,
                  control = lmtp_control(.learners_outcome_folds = 2, .learners_trt_folds = 2)))
}
if (task %in% c("lmtp", "lmtp_matched")) {
  SL.boosting <- function(...) SL.xgboost(..., ntrees = 120, max_depth = 4, shrinkage = 0.1, nthread = 1)
  SL.forest <- function(...) SL.ranger(..., num.trees = 30)
  trees <- if (task == "lmtp") c("SL.xgboost", "SL.ranger") else c("SL.boosting", "SL.forest")
  learners <- c("SL.mean", "SL.glm", "SL.gam", trees)
  timed(lmtp_tmle(d, "exposure", "outcome", baseline = setdiff(names(d), c("exposure", "outcome", "fold")),
                  shift = function(data, a) 0.75 * data[[a]], mtp = TRUE, outcome_type = "continuous",
                  learners_outcome = learners, learners_trt = learners, folds = 5,
                  control = lmtp_control(.learners_outcome_folds = 4, .learners_trt_folds = 4)))
}
