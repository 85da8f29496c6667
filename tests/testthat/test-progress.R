test_that("a bar appears late, and only at the console", {
  shown <- function(delay, interactive) {
    rlang::local_interactive(interactive)
    progress <- new_progress(delay)
    paste(
      capture_messages({
        progress$show("Climbing", 5, 10)
        progress$show("Selecting", 5, 0)
        progress$close()
      }),
      collapse = ""
    )
  }
  expect_match(shown(0, TRUE), "Climbing(.|\n)*50%(.|\n)*Selecting")
  expect_identical(shown(0, FALSE), "")
  expect_identical(shown(60, TRUE), "")
})
