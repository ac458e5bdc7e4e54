# R's answers on the data of make_simulated.py.
suppressMessages({ library(mgcv); library(dlnm); library(forecast); library(nlme) })
args <- commandArgs(TRUE)
read <- function(name) read.csv(file.path(args[1], paste0(name, ".csv")))

d <- read("lag")
d$f <- factor(d$place)
d$time <- as.numeric(as.Date(d$date))
cb <- crossbasis(d$x, lag = 21, group = d$f, argvar = list(fun = "cr", knots = -3:3),
                 arglag = list(fun = "cr", knots = c(0, 7, 14, 21), intercept = FALSE))
g <- gam(y ~ cb + s(time) + s(time, f, bs = "fs", k = 5) + offset(log(population)),
         family = quasipoisson, data = d, paraPen = list(cb = cbPen(cb)), method = "REML")
p <- crosspred(cb, g, at = c(-2, -1, 1, 2), cen = 0)

a <- read("arima")
s <- Arima(ts(a$y[1:200], frequency = 7), c(1, 1, 1), c(1, 0, 0), xreg = a$x[1:200])
ahead <- forecast(s, xreg = a$x[201:210], level = 95)
chosen <- auto.arima(ts(a$y[1:200], frequency = 7), xreg = a$x[1:200])

m <- lme(y ~ x + z, random = ~ x | group, weights = varIdent(form = ~ 1 | group), data = read("mixed"))

jsonlite::write_json(list(
  lag = list(deviance = deviance(g), edf = sum(g$edf), scale = g$scale, log_rr = p$allfit, std_error = p$allse),
  arima = list(log_likelihood = s$loglik, aicc = s$aicc, mean = as.numeric(ahead$mean),
               upper = as.numeric(ahead$upper), best_aicc = chosen$aicc, d = chosen$arma[6]),
  mixed = list(coefficients = fixef(m), std_errors = sqrt(diag(vcov(m))),
               log_likelihood = as.numeric(logLik(m)), first_group = unlist(coef(m)[1, ]))
), args[2], auto_unbox = TRUE, digits = 8, pretty = TRUE)
