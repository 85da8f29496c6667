# Installs boxclust and what it needs, and summarizes the example data.
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
root <- dirname(dirname(normalizePath(gsub("~+~", " ", script, fixed = TRUE))))
source(file.path(root, "tools", "setup.R"))
install_missing(root, c("Imports", "LinkingTo"))
install_boxclust(root)

library(boxclust)
set.seed(1)
routes <- as_fuzzy_tensor(nyc_routes)
print(routes)
cat("\n")
fit <- boxclust(routes)
print(fit)

picture <- if (capabilities("png")) "demo-elbow.png" else "demo-elbow.pdf"
ggplot2::ggsave(picture, ggplot2::autoplot(fit), width = 6, height = 4, dpi = 120, bg = "white")
cat("\nThe RSS curve and its elbow are drawn in ", picture, ".\n", sep = "")
