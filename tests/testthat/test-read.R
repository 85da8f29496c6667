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
    for (end in c("\n", "\r\n", "\r", "\r\r\n")) {
      expect_identical(read_text(lines, end = end), read_text(clean))
    }
  }
  expect_identical(
    read_text(c("USER,Item,Value", clean[-1]), value ~ user + item),
    read_text(clean, value ~ user + item)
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
  expect_refusal(read_text(c(long, "", "\"a\nb\",i,1", "u,i,high")), "Line 505 has")
})

test_that("a late label among whole numbers is kept as typed", {
  lines <- c("id,item,value", paste0(1:5000, ",x,1"))
  for (label in c("007", "-007", "-0", "+7", "7.0", "1e3", "NA", "x7", "12345678901234567890")) {
    ids <- dimnames(read_text(append(lines, paste0(label, ",x,1"), 2345)))$id
    expect_identical(setdiff(ids, 1:5000), label)
  }
})

test_that("the first row is never lost", {
  triples <- c("ann,likes,bo", "ann,knows,cy", "bo,likes,cy")
  for (first in c("ann,team,cy", "admin,db,user", "subject,verb,object", "di,helps,ed")) {
    expect_refusal(read_text(c(first, triples)), "`header = TRUE` or `header = FALSE`")
  }
  named <- c("subject,verb,object", triples)
  expect_identical(sum(as.array(read_text(named, header = TRUE))), 3)
  expect_identical(sum(as.array(read_text(c("Facts", named), ~ subject + object))), 3)
  expect_refusal(read_text(c("a,x,#REF!", "a,y,1", "b,y,1")), "Line 1 ")
  expect_identical(nrow(as.data.frame(read_text(c("di,helps,ed", triples), header = FALSE))), 4L)
  expect_identical(unname(as.array(read_text(clean[-1]))), unname(as.array(read_text(clean))))
  twice <- c("from,to", "a,b", "from,to", "b,c")
  expect_refusal(read_text(twice, ~ from + to), "Line 3 repeats the header")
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
  expect_identical(as.array(read_text(c(wide, "d,1.5,1")))["d", ], c(s1 = 1.5, s2 = 1))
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

test_that("a quote that is left open is an error with its line", {
  lines <- c("user,value,size", paste0("u", 1:5000, ",1,small"))
  for (line in c(2, 151, 5001)) {
    open <- replace(lines, line, "u,1,\"12 inch")
    expect_refusal(read_text(open), paste("Line", line, "opens a quote"))
    expect_identical(sum(as.array(read_text(open, quote = ""))), 5000)
  }
  closed <- replace(lines, c(151, 300), c("u,1,\"12 inch", "v,1,15\""))
  expect_refusal(read_text(closed), "Line 151 opens a quote")
})

test_that("only the spellings of a missing value are unobserved", {
  lines <- c("user,item,value", paste0("u", 1:3000, ",x,0.5"))
  for (word in c("", "NA", "NaN", "#N/A")) {
    tensor <- read_text(replace(lines, 2001, paste0("v,x,", word)))
    expect_identical(sum(is.na(as.array(tensor))), 1L)
  }
  for (word in c("#REF!", "#DIV/0!", "#VALUE!", "#NUM!", "1.#IND", "null", "-")) {
    expect_refusal(read_text(replace(lines, 2001, paste0("v,x,", word))), "Line 2001 .*a number")
  }
})

test_that("long identifiers stay apart", {
  ids <- c("1234567890123456788", "1234567890123456789")
  expect_identical(dimnames(read_text(c("id,item,value", paste0(ids, ",x,1"))))$id, ids)
})

test_that("every stream of a compressed file is read, and a cut is an error", {
  lines <- c("user,item,value", paste0("u", 1:20000, ",i", 1:7, ",1"))
  for (open in list(gzfile, bzfile, xzfile)) {
    parts <- lapply(list(lines[1:9], lines[-(1:9)]), function(part) {
      pack_bytes(charToRaw(paste0(part, "\n", collapse = "")), open)
    })
    whole <- unlist(parts)
    expect_identical(read_tensor(bytes_file(whole)), read_text(lines))
    for (size in c(length(parts[[1]]) + 1, round(length(whole) * 1:9 / 10), length(whole) - 1)) {
      expect_refusal(read_tensor(bytes_file(whole[seq_len(size)])), "cut short")
    }
  }
})

test_that("a zip archive gives its one table", {
  skip_if_not(nzchar(Sys.which("zip")))
  archive <- withr::local_tempfile(fileext = ".zip")
  utils::zip(archive, text_file(clean), "-jq0")
  expect_identical(read_tensor(archive), read_text(clean))
  bytes <- readBin(archive, raw(), 1e4)
  expect_refusal(read_tensor(bytes_file(utils::head(bytes, -30))), "zip archive is cut short")
  bytes[grepRaw("0.25", bytes, fixed = TRUE) + 2] <- charToRaw("7")
  expect_refusal(read_tensor(bytes_file(bytes)), "damaged")
  utils::zip(archive, text_file(clean), "-jq")
  expect_refusal(read_tensor(archive), "zip archive or a workbook")
})

test_that("published matrices give the matrix, or name the argument that does", {
  counts <- matrix(c(5, 0, 12, 7, 3, 0), 3, dimnames = list(c("g1", "g2", "g3"), c("s1", "s2")))
  expect_counts <- function(tensor) {
    expect_identical(unname(dimnames(tensor)), dimnames(counts))
    expect_identical(as.vector(as.array(tensor)), as.vector(counts))
  }
  rows <- paste(rownames(counts), counts[, 1], counts[, 2], sep = "\t")
  expect_counts(read_text(c("s1\ts2", rows)))
  geo <- c(
    "!Series_title\t\"A study\"",
    "!Sample_title\t\"one\"\t\"two\"",
    "!series_matrix_table_begin",
    "\"ID_REF\"\t\"s1\"\t\"s2\"",
    sub("^(g.)", "\"\\1\"", rows),
    "!series_matrix_table_end"
  )
  expect_refusal(read_text(geo), "`comment`")
  expect_counts(read_text(geo, comment = "!"))
  biom <- c("# From a biom file", "#OTU ID\ts1\ts2\ttaxonomy", paste0(rows, "\tk__A; p__B"))
  expect_refusal(read_text(biom), "`layout = \"wide\"`")
  expect_counts(read_text(biom, layout = "wide"))
})

test_that("a random file gives exactly its table or an error", {
  withr::local_seed(14)
  pool <- c(
    "ann", "Bo Li", "007", "7", "-7", "1.50", "NA", "a,b", "c;d", "e\tf", "12\"", "\"hi\" x",
    "two\nlines", "Zo\u00eb", "#1", " x", "C:\\", "p|q"
  )
  damages <- c("none", "none", "none", "short", "quote", "word", "cut")
  for (case in 1:200) {
    count <- sample(c(1:5, 40, 300), 1)
    rows <- unique(data.frame(
      user = sample(sample(pool, 5), count, TRUE),
      item = sample(c(sample(pool, 2), 1:99), count, TRUE)
    ))
    rows$value <- c(0.5, sample(c(0, 0.25, 1, NA), nrow(rows) - 1, TRUE))
    sep <- sample(c(",", ";", "\t", "|", " "), 1)
    always <- stats::runif(1) < 0.3
    quoted <- function(x) {
      ifelse(always | grepl("[,;\t| \"\n]", x), paste0("\"", gsub("\"", "\"\"", x), "\""), x)
    }
    values <- if (sep == ";") chartr(".", ",", rows$value) else rows$value
    header <- sample(c(identity, toupper), 1)[[1]](paste("user", "item", "value", sep = sep))
    lines <- paste(quoted(rows$user), quoted(rows$item), values, sep = sep)
    # If the only row is too long, it has a row name.
    damage <- sample(c(damages, if (nrow(rows) > 1) "long"), 1)
    at <- sample(length(lines), 1)
    lines[at] <- switch(
      damage,
      short = paste("u", "1", sep = sep),
      long = paste(lines[at], "1", sep = sep),
      quote = paste("u", "i", "\"1", sep = sep),
      word = paste("u", "i", "#REF!", sep = sep),
      lines[at]
    )
    lines <- c(if (stats::runif(1) < 0.3) "Ratings", header, lines)
    end <- sample(c("\n", "\r\n", "\r", "\r\r\n"), 1)
    bytes <- charToRaw(enc2utf8(paste0(lines, end, collapse = "")))
    # A plain file that is cut at the end of a row is a whole, shorter table.
    open <- sample(c(gzfile, bzfile, xzfile, if (damage != "cut") c(file, file)), 1)[[1]]
    bytes <- pack_bytes(bytes, open)
    if (damage == "cut") bytes <- bytes[seq_len(sample(length(bytes) - 1, 1))]
    read <- function() read_tensor(bytes_file(bytes), value ~ user + item)
    if (damage == "none") {
      expect_identical(as.array(read()), as.array(as_fuzzy_tensor(rows, value ~ user + item)))
    } else {
      expect_error(read(), class = "boxclust_error")
    }
  }
})

test_that("a path is only ever a path", {
  expect_refusal(read_tensor("echo a,b"), "no file")
  expect_refusal(read_tensor(tempdir()), "no file")
  expect_refusal(read_text(character(), end = ""), "no rows")
  expect_refusal(read_text(clean[1]), "no rows")
  expect_refusal(read_text(clean, seperator = ","), "no argument `seperator`")
})

test_that("a long table is read the same on any threads, whatever lies where its pieces meet", {
  set.seed(1)
  rows <- 30000
  users <- paste0("user \"", seq_len(rows), "\"", ifelse(seq_len(rows) %% 3 == 0, "\nand more", ""))
  frame <- data.frame(user = users, item = sample(50, rows, TRUE), value = stats::runif(rows) + 1)
  frame$value <- round(frame$value, 2)
  # The last row alone shows that the items are text.
  frame$item[rows] <- "x"
  file <- withr::local_tempfile()
  utils::write.csv(frame, file, row.names = FALSE)
  expected <- as.data.frame(as_box_tensor(frame))
  for (threads in 1:2) {
    expect_equal(as.data.frame(read_tensor(file, value ~ ., threads = threads)), expected)
  }
  cat("a,b\n", file = file, append = TRUE)
  expect_error(read_tensor(file), paste("Line", rows + rows / 3 + 2, "has 2 fields"))
})
