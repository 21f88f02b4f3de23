package dev.saccade.cli.broker;

import dev.saccade.cli.lifecycle.ExitCode;
import dev.saccade.cli.lifecycle.TemporaryFolder;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.apache.kafka.common.utils.internals.Exit;
import org.jspecify.annotations.Nullable;

/**
 * Kafka ends the whole process when the broker cannot go on, and says why only in its own log. This says it to the
 * user.
 */
public final class BrokerFailure {
    /** The failed write may have been undone, so a full disk can show as much room as the largest record takes. */
    private static final long FULL_BELOW_BYTES = 32 << 20;

    private BrokerFailure() {}

    /**
     * From now on, explains such an end.
     *
     * @param temporary the folder that holds the data, if it is to be removed at the end
     */
    public static void explainOnHalt(Path data, @Nullable TemporaryFolder temporary, PrintWriter err) {
        Exit.Procedure explain = (status, message) -> halt(data, temporary, err);
        Exit.setHaltProcedure(explain);
        Exit.setExitProcedure(explain);
    }

    /** Several of the broker's threads may fail together, and only the first is heard. */
    private static synchronized void halt(Path data, @Nullable TemporaryFolder temporary, PrintWriter err) {
        try (temporary) {
            err.println("saccade: " + describe(data, temporary != null));
            TemporaryFolder.removeLaunchersFolder();
        } catch (IOException e) {
            err.println("saccade: the broker's temporary folder could not be removed: " + e.getMessage());
        } finally {
            Runtime.getRuntime().halt(ExitCode.FAILED);
        }
    }

    private static String describe(Path data, boolean temporary) {
        if (!data.toFile().isDirectory()) {
            return "the broker stopped, because its folder " + data + " is gone";
        } else if (data.toFile().getUsableSpace() < FULL_BELOW_BYTES) {
            return "the broker stopped, because the disk that holds "
                    + (temporary ? TemporaryFolder.systemFolder() : data) + " is full; free some space"
                    + (temporary ? ", or choose another disk with the TMPDIR variable" : " and start it again");
        }
        return "the broker stopped, because it could not read or write " + data + "; --verbose shows Kafka's reason";
    }
}
