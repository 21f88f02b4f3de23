package dev.saccade.ros;

import java.io.ByteArrayInputStream;
import java.io.IOException;

/**
 * An MCAP attachment or metadata record, which stands outside the chunks.
 *
 * @param indexFields what its index record holds after the record's offset and length
 */
record McapExtra(int opcode, byte[] content, byte[] indexFields) {
    static McapExtra parse(int opcode, byte[] content) throws IOException {
        Section in = new Section(new ByteArrayInputStream(content), content.length);
        if (opcode == Mcap.METADATA) {
            return new McapExtra(opcode, content, new Bytes().text(in.text()).toByteArray());
        }
        byte[] logAndCreateTimes = in.bytes(2 * Long.BYTES);
        String name = in.text();
        String mediaType = in.text();
        long dataBytes = in.number(8);
        Bytes fields = new Bytes()
                .raw(logAndCreateTimes)
                .number(dataBytes, 8)
                .text(name)
                .text(mediaType);
        return new McapExtra(opcode, content, fields.toByteArray());
    }

    int indexOpcode() {
        return opcode == Mcap.METADATA ? Mcap.METADATA_INDEX : Mcap.ATTACHMENT_INDEX;
    }
}
