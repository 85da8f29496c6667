# Computes Tables 1 and 6 of the NclusterBox paper for the vignette that reproduces it.
# Usage, from the package's root: Rscript data-raw/paper_tables.R FOLDER
# FOLDER has retweets.tsv.gz (week, user, team, value) and school.tsv.gz (hour, from, to, value,
# with people labelled id:class). Their licences keep them out of the package.
library(boxclust)
folder <- commandArgs(trailingOnly = TRUE)[1]
set.seed(1)

fit <- nclusterbox(read_tensor(file.path(folder, "retweets.tsv.gz")))
fit <- head(fit, box_elbow(fit))
table <- as.data.frame(fit)
table_1 <- data.frame(
  users = table$size_user,
  teams = vapply(fit, function(box) toString(box$team), ""),
  weeks = table$size_week,
  density = round(table$density, 3),
  rss = round(table$rss, 1)
)
write.csv(table_1, "vignettes/table-1.csv", row.names = FALSE, fileEncoding = "UTF-8")

describe_people <- function(box) {
  classes <- table(sub(".*:", "", box$from))
  teachers <- sum(classes[names(classes) == "Teachers"])
  classes <- classes[names(classes) != "Teachers"]
  paste0(
    sum(classes),
    " children of ",
    if (length(classes) == 10) "all classes" else toString(names(classes)),
    if (teachers > 0) paste0(", ", teachers, " teacher")
  )
}

describe_hours <- function(box) {
  hours <- as.integer(box$hour)
  days <- split(hours %% 24, factor(hours %/% 24, 0:1, c("Thu", "Fri")), drop = TRUE)
  paste(names(days), vapply(days, paste, "", collapse = " "), collapse = "; ")
}

fit <- nclusterbox(read_tensor(file.path(folder, "school.tsv.gz")), starts = Inf)
fit <- head(fit, box_elbow(fit))
table_6 <- data.frame(
  people = vapply(fit, describe_people, ""),
  hours = vapply(fit, describe_hours, ""),
  density = round(as.data.frame(fit)$density, 3),
  recovery = round(box_stability(fit), 3)
)
write.csv(table_6, "vignettes/table-6.csv", row.names = FALSE)
