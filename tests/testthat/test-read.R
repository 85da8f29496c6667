clean <- c("user,item,value", "Zo\u00eb,007,0.5", "Zo\u00eb,7,1", "Ann Lee,NA,0.25", "Bo,7,")

test_that("labels are kept as typed", {
  rows <- data.frame(
    user = c("Zo\u00eb", "Zo\u00eb", "Ann Lee", "Bo"),
    item = c("007", "7", "NA", "7"),
    value = c(0.5, 1, 0.25, NA)
  )
  expect_identical(read_text(clean), as_fuzzy_tensor(rows))
  rows$user <- c("a,b", "say \"hi\"", "two\nlines", " padded ")
  file <- withr::local_tempfile()
  for (write in list(utils::write.csv, utils::write.csv2, function(...) {
    utils::write.table(..., qmethod = "double")
  })) {
    write(rows, file)
    expect_identical(read_tensor(file), as_fuzzy_tensor(rows))
  }
})

test_that("a quote in a label may be doubled or follow a backslash, in any row", {
  file <- withr::local_tempfile()
  for (row in c(1, 30, 300, 2345)) {
    rows <- data.frame(user = paste0("u", 1:5000), item = c("x", "y"), value = 0.5)
    rows$user[row] <- "the \"big\" one"
    for (method in c("escape", "double")) {
      utils::write.table(rows, file, sep = "\t", row.names = FALSE, qmethod = method)
      expect_identical(read_tensor(file), as_fuzzy_tensor(rows))
    }
  }
  expect_identical(dimnames(read_text(c("dir,id,n", "\"C:\\\",\"a\",1")))$dir, "C:\\")
})

test_that("a first row that is one field short is a header or an error", {
  expect_identical(read_text(c(clean[1], paste0(clean[-1], ","))), read_text(clean))
  expect_refusal(read_text(c("a,x", "a,y,1", "b,y,1", "a,z,1")), "Line 1 has 2 fields")
})

test_that("files as people save them give the clean result", {
  semicolons <- chartr(",.", ";,", clean)
  variants <- list(
    semicolons,
    gsub(",", "\t", clean),
    gsub(",", "|", clean),
    gsub(",", " , ", clean),
    gsub(";", "\t", semicolons),
    paste0("\"", gsub(";", "\",\"", semicolons), "\""),
    paste0(clean, ","),
    paste0(",", clean),
    c(paste0("\ufeff", clean[1]), clean[-1]),
    c("", clean[1:2], "", ",,", "  ", clean[3:5], ",,", ""),
    c("Ratings for 2024", clean),
    c("Ratings,,", ",,", clean),
    c("Ratings, by user", "", clean),
    c("sep=;", semicolons),
    c("# a, b, c, d", clean),
    sub("0.25", "25%", sub(",1$", ",true", clean))
  )
  for (lines in variants) {
    for (end in c("\n", "\r\n", "\r")) {
      expect_identical(read_text(lines, end = end), read_text(clean))
    }
  }
  expect_identical(
    read_text(c("USER,Item,Value", clean[-1]), value ~ user + item),
    read_text(clean)
  )
})

test_that("compressed files and other encodings are read", {
  file <- withr::local_tempfile()
  for (open in list(bzfile, xzfile, gzfile)) {
    connection <- open(file, "wb")
    writeLines(enc2utf8(clean), connection, useBytes = TRUE)
    close(connection)
    expect_identical(read_tensor(file), read_text(clean))
  }
  writeBin(utils::head(readBin(file, raw(), 1000), -15), file)
  expect_refusal(read_tensor(file), "cut short|to its end")
  for (encoding in c("latin1", "UTF-16")) {
    writeBin(iconv(paste0(clean, "\n", collapse = ""), "UTF-8", encoding, toRaw = TRUE)[[1]], file)
    expect_refusal(read_tensor(file), "`encoding`")
    expect_identical(read_tensor(file, encoding = encoding), read_text(clean))
  }
})

test_that("a row of the wrong width is an error with its line, wherever it is", {
  long <- c("user,item,value", paste0("u", 1:500, ",i", 1:5, ",1"))
  for (line in c(2, 3, 61, 70, 150, 501)) {
    expect_refusal(read_text(replace(long, line, "u,1")), paste("Line", line, "has 2 fields"))
    expect_refusal(read_text(replace(long, line, "u,i,1,1")), paste("Line", line, "has 4 fields"))
    expect_refusal(read_text(replace(long, line, "u,i,high")), paste("Line", line, "has \"high\""))
    expect_refusal(read_text(replace(long, line, "u,,1")), paste("Line", line, "has no label"))
  }
  expect_identical(read_text(append(long, c(" ", ","), 400)), read_text(long))
})

test_that("a late label among whole numbers is kept as typed", {
  lines <- c("id,item,value", paste0(1:5000, ",x,1"))
  for (label in c("007", "+7", "7.0", "1e3", "NA", "x7", "12345678901234567890")) {
    ids <- dimnames(read_text(append(lines, paste0(label, ",x,1"), 2345)))$id
    expect_identical(setdiff(ids, 1:5000), label)
  }
})

test_that("the first row is never lost", {
  triples <- c("ann,likes,bo", "ann,knows,cy", "bo,likes,cy")
  expect_identical(nrow(as.data.frame(read_text(triples))), 3L)
  expect_identical(nrow(as.data.frame(read_text(c("subject,verb,object", triples)))), 3L)
  expect_refusal(read_text(c("di,helps,ed", triples)), "`header = TRUE` or `header = FALSE`")
  expect_identical(nrow(as.data.frame(read_text(c("di,helps,ed", triples), header = FALSE))), 4L)
  expect_identical(unname(as.array(read_text(clean[-1]))), unname(as.array(read_text(clean))))
  expect_refusal(read_text(c("from,to", "a,b", "from,to", "b,c")), "header")
})

test_that("an ambiguous number is not guessed", {
  counts <- c("a;b;n", "x;u;1,234", "x;v;12")
  expect_refusal(read_text(counts, n ~ a + b), "Line 2 .*thousands(.|\n)*`dec")
  top <- function(...) {
    max(as.array(read_text(counts, n ~ a + b, transform = fuzzy_linear(0, 2000), ...))) * 2000
  }
  expect_equal(c(top(dec = ","), top(dec = ".")), c(12, 1234))
})

test_that("wide tables are read", {
  x <- matrix(c(1, 0, 0.5, 0, NA, 1), 3, dimnames = list(c("01", "02", "03"), c("s1", "s2")))
  file <- withr::local_tempfile()
  for (write in list(utils::write.csv, utils::write.csv2, utils::write.table)) {
    write(x, file)
    expect_identical(read_tensor(file), as_fuzzy_tensor(x))
  }
  wide <- c("gene,s1,s2", "a,0.5,1", "b,0,0", "c,1,0.5")
  expect_refusal(read_text(c(wide, "d,ca 0.5,1")), "Line 5 .*not a number")
  expect_refusal(read_text(c(wide, "d,1.5,1")), "from 0 to 1.5")
  expect_refusal(read_text(c("value,user,item", "0.5,a,x", "1,a,y")), "`value ~ .`")
  expect_identical(unname(as.array(read_text(c("1 0 1", "0 1 1")))), rbind(c(1, 0, 1), c(0, 1, 1)))
})

test_that("computed terms see numbers and dates", {
  for (mark in c("-", "/")) {
    lines <- gsub("-", mark, c("day,id,n", "2024-01-31,01,2", "2024-02-01,01,4"))
    tensor <- read_text(lines, I(n / 4) ~ format(day, "%m") + id)
    expect_identical(unname(dimnames(tensor)), list(c("01", "02"), "01"))
    expect_identical(as.vector(as.array(tensor)), c(0.5, 1))
  }
})

test_that("a path is only ever a path", {
  expect_refusal(read_tensor("echo a,b"), "no file")
  expect_refusal(read_tensor(tempdir()), "no file")
  expect_refusal(read_text(character(), end = ""), "no rows")
  expect_refusal(read_text(clean[1]), "no rows")
  expect_refusal(read_text(clean, seperator = ","), "no argument `seperator`")
})
