library(testthat)
library(boxclust)

test_check("boxclust")
