#include "convert.h"
#include "runner.h"
#include "stream/alerts.h"

using namespace boxclust;

namespace {

SEXP stream_tag() { return Rf_install("boxclust_stream"); }

SEXP stream_to_r(std::unique_ptr<Monitor> stream) {
  return Rcpp::XPtr<Monitor>(stream.release(), true, stream_tag());
}

Monitor& stream_from_r(SEXP pointer) {
  if (TYPEOF(pointer) != EXTPTRSXP || R_ExternalPtrTag(pointer) != stream_tag()) {
    throw Error("The stream is damaged. Make a new one with `dense_stream()` or `stream_load()`.");
  }
  if (R_ExternalPtrAddr(pointer) == nullptr) {
    throw Error(
        "This stream has lost its state: `saveRDS()`, a saved workspace or another process cannot "
        "carry it. "
        "Save a stream with `stream_save()` and resume it with `stream_load()`.");
  }
  return *static_cast<Monitor*>(R_ExternalPtrAddr(pointer));
}

// From what new_batch() makes.
Batch batch_from_r(const Rcpp::List& events) {
  const Rcpp::List labels = events["labels"];
  const Rcpp::List codes = events["codes"];
  SEXP weights = events["weights"];
  SEXP times = events["times"];
  Batch batch;
  batch.size = static_cast<std::size_t>(Rf_xlength(weights));
  batch.weights = REAL_RO(weights);
  if (Rf_isNull(times) == FALSE) batch.times = REAL_RO(times);
  if (events.containsElementNamed("rows")) batch.rows = INTEGER_RO(events["rows"]);
  for (R_xlen_t mode = 0; mode < labels.size(); ++mode) {
    batch.labels.push_back(strings_from_r(labels[mode]));
    batch.codes.push_back(INTEGER_RO(codes[mode]));
    const auto known = [&](int code) {
      return static_cast<Index>(code) - 1 < batch.labels.back().size();
    };
    if (!std::all_of(batch.codes.back(), batch.codes.back() + batch.size, known)) {
      throw Error("A factor in `events` has a code with no level. Rebuild it with `factor()`.");
    }
  }
  return batch;
}

Stream::Settings settings_for(const Rcpp::List& events, double window) {
  const Rcpp::List labels = events["labels"];
  return {Rcpp::as<std::vector<std::string>>(labels.names()), window};
}

// From what stream_options() makes.
Monitor::Options options_from_r(const Rcpp::List& options) {
  return {Rcpp::as<bool>(options["history"]), positions_from_r(options["undirected"])};
}

Rcpp::List box_to_r(const Finding& box, const Stream::Settings& settings) {
  Rcpp::List members = string_lists_to_r(box.members);
  members.names() = strings_to_r({settings.modes.begin(), settings.modes.end()});
  Rcpp::List result =
      Rcpp::List::create(Rcpp::Named("members") = members, Rcpp::Named("mass") = box.mass,
                         Rcpp::Named("score") = box.score);
  if (!std::isnan(box.expected)) result["expected"] = box.expected;
  return result;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_stream_new(const std::vector<std::string>& modes, double window, int window_unit,
                    const Rcpp::List& options) {
  return stream_to_r(std::make_unique<Monitor>(
      Stream::Settings{modes, window, static_cast<Index>(window_unit)}, options_from_r(options)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_stream_facts(SEXP pointer) {
  Monitor& stream = stream_from_r(pointer);
  const Stream::Settings& settings = stream.settings();
  return Rcpp::List::create(
      Rcpp::Named("modes") = strings_to_r({settings.modes.begin(), settings.modes.end()}),
      Rcpp::Named("window") = settings.window,
      Rcpp::Named("window_unit") = static_cast<int>(settings.window_unit),
      Rcpp::Named("time_unit") = static_cast<int>(settings.time_unit),
      Rcpp::Named("history") = stream.options().history,
      Rcpp::Named("undirected") = positions_to_r(stream.options().undirected),
      Rcpp::Named("events") = stream.events(),
      Rcpp::Named("cells") = static_cast<double>(stream.cells()));
}

// `window_seconds` is the window in seconds if this batch is the first to give it a unit, or NA.
// [[Rcpp::export(rng = false)]]
SEXP cpp_stream_push(SEXP pointer, const Rcpp::List& events, int time_unit, double window_seconds,
                     const Rcpp::List& settings) {
  Monitor& stream = stream_from_r(pointer);
  const Batch batch = batch_from_r(events);
  const Rcpp::RObject scores = allocate(REALSXP, batch.size);
  double* out = REAL(scores);
  Pulse pulse(settings, "Following events", batch.size);
  stream.push(batch, std::ref(pulse), [&](std::size_t row) {
    out[row] = stream.score();
    if (batch.times != nullptr) stream.settings().time_unit = static_cast<Index>(time_unit);
    // Nothing expires at a stream's first event, and a refused batch must not get this far.
    if (row == 0 && !std::isnan(window_seconds)) {
      stream.settings().window = window_seconds;
      stream.settings().window_unit = 1;
    }
    pulse.report(row);
  });
  return scores;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_stream_box(SEXP pointer, const Rcpp::List& settings) {
  Monitor& stream = stream_from_r(pointer);
  Pulse pulse(settings, "Peeling", 0);
  return box_to_r(stream.box(std::ref(pulse)), stream.settings());
}

// The ordering, for tests of its invariants.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_stream_order(SEXP pointer) {
  if (stream_from_r(pointer).options().history) throw Error("This stream keeps no order.");
  const Stream& stream = *stream_from_r(pointer).stream();
  std::vector<std::string_view> labels;
  std::vector<double> sums;
  for (const Ordering::Item& item : stream.dense().order().items()) {
    labels.push_back(stream.label(item.slice));
    sums.push_back(to_double(item.sum));
  }
  return Rcpp::List::create(Rcpp::Named("labels") = strings_to_r(labels),
                            Rcpp::Named("sums") = doubles_to_r(sums),
                            Rcpp::Named("known") = static_cast<double>(stream.known_labels()));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_stream_save(SEXP pointer) {
  const std::string bytes = stream_from_r(pointer).save();
  const Rcpp::RObject result = allocate(RAWSXP, bytes.size());
  std::copy(bytes.begin(), bytes.end(), RAW(result));
  return result;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_stream_load(const Rcpp::RawVector& bytes) {
  return stream_to_r(Monitor::load(text_from_r(bytes)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_densest(const Rcpp::List& events, const Rcpp::List& settings) {
  Stream stream(settings_for(events, R_PosInf));
  Pulse pulse(settings, "Peeling", 0);
  stream.peel(batch_from_r(events), std::ref(pulse));
  return box_to_r({stream.box()}, stream.settings);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_dense_alert(const Rcpp::List& events, double window, double top,
                           const Rcpp::List& options, const Rcpp::List& settings) {
  const Batch batch = batch_from_r(events);
  const Stream::Settings chosen = settings_for(events, window);
  Pulse pulse(settings, "Following events", 2 * batch.size);
  const Alerts alerts(chosen, options_from_r(options), batch, count_from_r(top), std::ref(pulse),
                      [&](std::size_t done) { pulse.report(done); });
  Rcpp::List boxes(alerts.boxes.size());
  R_xlen_t rank = 0;
  for (const Finding& box : alerts.boxes) boxes[rank++] = box_to_r(box, chosen);
  return Rcpp::List::create(Rcpp::Named("scores") = doubles_to_r(alerts.scores),
                            Rcpp::Named("event_scores") = doubles_to_r(alerts.event_scores),
                            Rcpp::Named("starts") = positions_to_r(alerts.starts),
                            Rcpp::Named("ends") = positions_to_r(alerts.ends),
                            Rcpp::Named("peaks") = positions_to_r(alerts.peaks),
                            Rcpp::Named("boxes") = boxes);
}
