package dev.saccade.hub;

import dev.saccade.engine.model.ModelCache;
import dev.saccade.engine.model.ModelException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.codec.digest.DigestUtils;

/** MOSAIC, the model for rooms, people and the outdoors, which is fetched from its publisher once. */
public final class GeneralModel {
    /** What the model is called on the command line. */
    public static final String NAME = "general";

    static final String FILE = "mobile_segmenter_r4_quant_argmax_uint8.tflite";
    private static final String SHA_256 = "da8b3822a22fde45ecaf0ff32022287eff58b500096971b04f3c1b292da66a3c";
    private static final URI PUBLISHER = URI.create("https://raw.githubusercontent.com/mlcommons/mobile_open/"
            + "86a873714efd6cb391c3a4751e3bb7b8f91b1449/vision/mosaic/models_and_checkpoints/R4/" + FILE);

    /** The SHA-256 of each card that an earlier release wrote to the cache. */
    private static final Set<String> EARLIER_CARDS =
            Set.of("154a8cf92f270738c60530f59a1c1f8a01db49cccc348f05630b8227cea9c986");

    private final URI address;
    private final Path folder;
    private final Consumer<String> progress;

    /** {@code cache} is the folder of all cached models. */
    public GeneralModel(Path cache, Consumer<String> progress) {
        this(PUBLISHER, cache, progress);
    }

    GeneralModel(URI address, Path cache, Consumer<String> progress) {
        this.address = address;
        folder = cache.resolve(NAME);
        this.progress = progress;
    }

    /** Returns its card. A file that is in the cache already is checked, and nothing is asked of the publisher. */
    public Path fetch() {
        Path file = folder.resolve(FILE);
        try {
            if (!Files.exists(file)) {
                ModelCache.writeWhole(file, download(file));
            } else if (!isPublished(file)) {
                throw new ModelException(file + " is not the published file, whose SHA-256 is " + SHA_256
                        + "; remove it to fetch that again");
            }
            return writeCard();
        } catch (IOException e) {
            throw new ModelException(
                    "cannot keep the model " + NAME + " in " + folder + ": " + e
                            + "; SACCADE_CACHE names another folder",
                    e);
        }
    }

    private static boolean isPublished(Path file) throws IOException {
        return Files.size(file) <= Downloader.MAX_SMALL_BYTES
                && DigestUtils.sha256Hex(Files.readAllBytes(file)).equals(SHA_256);
    }

    private byte[] download(Path file) {
        String remedy = ". To do it by hand, save " + address + " as " + file;
        byte[] model;
        try {
            progress.accept("Downloading the model " + NAME + " (2 MB) from " + address.getHost());
            model = new Downloader(null, progress).small(address);
        } catch (IOException e) {
            String cause = e instanceof UnknownHostException ? "no connection to " + address.getHost() : e.getMessage();
            throw new ModelException("cannot download the model " + NAME + ": " + cause + remedy, e);
        }
        if (!DigestUtils.sha256Hex(model).equals(SHA_256)) {
            throw new ModelException("the download of the model " + NAME + " does not match its digest" + remedy);
        }
        return model;
    }

    /** A card that its user has edited is kept. */
    private Path writeCard() throws IOException {
        Path card = folder.resolve(NAME + ".json");
        if (!Files.exists(card) || EARLIER_CARDS.contains(DigestUtils.sha256Hex(Files.readAllBytes(card)))) {
            try (InputStream in = Objects.requireNonNull(GeneralModel.class.getResourceAsStream(NAME + ".json"))) {
                ModelCache.writeWhole(card, in.readAllBytes());
            }
        }
        return card;
    }
}
