# Installs boxclust and what it needs, and runs the README's example.
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
root <- dirname(dirname(normalizePath(gsub("~+~", " ", script, fixed = TRUE))))
source(file.path(root, "tools", "setup.R"))
install_missing(root, c("Imports", "LinkingTo"))
install_packages("nycflights13")
install_boxclust(root)

library(boxclust)
set.seed(1)
flights <- transform(nycflights13::flights, month = ordered(month, labels = month.abb))
fit <- boxclust(~ dest + month, data = flights, contiguous = "month", max_boxes = 4)
print(fit)

picture <- if (capabilities("png")) "demo-seasons.png" else "demo-seasons.pdf"
timeline <- ggplot2::autoplot(fit, type = "timeline")
ggplot2::ggsave(picture, timeline, width = 7, height = 2.2, dpi = 100, bg = "white")
cat("\nThe boxes are drawn in ", picture, ".\n", sep = "")
