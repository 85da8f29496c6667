// Times the authors' DenseStream or DenseAlert, through their public classes, on a file of events.
// Arguments: the file (a time, then a number for each mode, on each line), then "increments",
// "decrements" or a window. Prints the events a second of the best run after a warm-up.
import densealert.DenseAlert;
import densealert.DenseStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

public class StreamTimer {
  static int[] entry(int[] event) {
    int[] entry = Arrays.copyOfRange(event, 1, event.length + 1);
    entry[event.length - 1] = 1;
    return entry;
  }

  static double seconds(int[][] events, String task) {
    int modes = events[0].length - 1;
    long started = System.nanoTime();
    if (task.endsWith("crements")) {
      DenseStream stream = new DenseStream(modes);
      for (int[] event : events) stream.insert(entry(event));
      if (task.equals("decrements")) {
        started = System.nanoTime();
        for (int[] event : events) stream.delete(entry(event));
      }
    } else {
      DenseAlert alert = new DenseAlert(modes, Integer.parseInt(task));
      for (int[] event : events) alert.insert(entry(event), event[0]);
    }
    return (System.nanoTime() - started) / 1e9;
  }

  public static void main(String[] arguments) throws Exception {
    int[][] events = Files.readAllLines(Path.of(arguments[0])).stream()
        .map(line -> Arrays.stream(line.split("\t")).mapToInt(Integer::parseInt).toArray())
        .toArray(int[][]::new);
    seconds(Arrays.copyOf(events, 20000), arguments[1]);
    double best = seconds(events, arguments[1]);
    for (int run = 0; run < 3 && best < 1; run++) best = Math.min(best, seconds(events, arguments[1]));
    System.out.println(events.length / best);
  }
}
