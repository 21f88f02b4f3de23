package dev.saccade.sink.viewer;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** Serves the page for an output folder. It writes nothing there. */
public final class FolderViewer implements AutoCloseable {
    private final StoredRun run;
    private final WebServer server;

    /** Reads the folder, and starts serving. The zones' corners are by camera and zone name. */
    public FolderViewer(Viewer.Access access, Path folder, Map<String, Map<String, double[]>> zonesByCamera)
            throws IOException {
        run = new StoredRun(folder, zonesByCamera);
        server = new WebServer(access, run, null);
    }

    /** The page's address. */
    public String url() {
        return server.url();
    }

    @Override
    public void close() {
        server.close();
        run.close();
    }
}
