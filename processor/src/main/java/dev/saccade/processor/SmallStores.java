package dev.saccade.processor;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;

/** RocksDB for a few large values that are rewritten all the time. Streams' defaults take 100 MB for each partition. */
public final class SmallStores implements RocksDBConfigSetter {
    private static final long BUFFER_BYTES = 4 << 20;

    @Override
    public void setConfig(String store, Options options, Map<String, Object> settings) {
        options.setWriteBufferSize(BUFFER_BYTES)
                .setMaxWriteBufferNumber(2)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setMaxManifestFileSize(BUFFER_BYTES)
                .setMaxLogFileSize(BUFFER_BYTES)
                .setKeepLogFileNum(2);
    }

    @Override
    public void close(String store, Options options) {}
}
