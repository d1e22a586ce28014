package hostel.jakarta;

import hostel.core.Call;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.Part;

import java.io.*;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;

/** The parts of a multipart request, or why there are none. C reads the body and owns the files. */
final class Parts {
    private final List<Upload> uploads = new ArrayList<>();
    private Exception failure;

    Parts(Call call, Charset charset) {
        try {
            if (!call.takesParts()) {
                throw new IllegalStateException("the servlet has no multipart configuration");
            }
            int kind = call.bodyKind();
            if (kind != Call.MULTIPART_FORM_BODY && kind != Call.OTHER_MULTIPART_BODY) {
                throw new ServletException("the request is not multipart");
            }
            for (int i = 0, count = call.parseParts(); i < count; i++) {
                uploads.add(new Upload(call, i, charset));
            }
        } catch (IOException | ServletException | IllegalStateException e) {
            failure = e;
        }
    }

    Collection<Part> all() throws IOException, ServletException {
        if (failure instanceof IOException e) {
            throw e;
        } else if (failure instanceof ServletException e) {
            throw e;
        } else if (failure != null) {
            throw (IllegalStateException) failure;
        }
        return new ArrayList<>(uploads);
    }

    Part named(String name) throws IOException, ServletException {
        for (Part part : all()) {
            if (part.getName().equals(name)) {
                return part;
            }
        }
        return null;
    }

    /** Names and values of the parts that are no files. A failure is left for getParts to tell. */
    String[] fields(Charset charset) {
        List<String> pairs = new ArrayList<>();
        for (Upload upload : uploads) {
            if (upload.fileName == null) {
                Collections.addAll(
                        pairs,
                        upload.name,
                        new String(upload.call.partContent(upload.index), charset));
            }
        }
        return pairs.toArray(new String[0]);
    }

    private static final class Upload implements Part {
        private final Call call;
        private final int index;
        private final String name, fileName, folder;
        private final long size;
        private final Fields headers;
        private Path file; // null while the content is in memory
        private boolean temporary = true;

        Upload(Call call, int index, Charset charset) {
            this.call = call;
            this.index = index;
            String[] sent = Call.unpack(call.describePart(index, false), charset);
            String[] facts = Call.unpack(call.describePart(index, true), StandardCharsets.UTF_8);
            name = sent[0];
            fileName = facts[3] != null ? facts[3] : sent[1];
            headers = new Fields(sent, 2);
            size = Long.parseLong(facts[0]);
            folder = facts[1];
            file = facts[2] == null ? null : Path.of(facts[2]);
        }

        @Override
        public InputStream getInputStream() throws IOException {
            return file == null
                    ? new ByteArrayInputStream(call.partContent(index))
                    : new FileInputStream(file.toFile());
        }

        @Override
        public void write(String target) throws IOException {
            Path path = Path.of(folder).resolve(target);
            if (file == null) {
                Files.write(path, call.partContent(index));
            } else if (Files.isDirectory(path)) {
                throw new IOException(path + " is a folder");
            } else if (temporary) {
                file = Files.move(file, path, StandardCopyOption.REPLACE_EXISTING);
                temporary = false;
            } else {
                Files.copy(file, path, StandardCopyOption.REPLACE_EXISTING);
            }
        }

        @Override
        public void delete() throws IOException {
            if (file != null && temporary) {
                Files.deleteIfExists(file);
            }
        }

        @Override
        public String getHeader(String header) {
            List<String> values = headers.values(header);
            return values.isEmpty() ? null : values.get(0);
        }

        @Override
        public String getName() {
            return name;
        }

        @Override
        public String getSubmittedFileName() {
            return fileName;
        }

        @Override
        public long getSize() {
            return size;
        }

        @Override
        public String getContentType() {
            return getHeader("Content-Type");
        }

        @Override
        public Collection<String> getHeaders(String header) {
            return headers.values(header);
        }

        @Override
        public Collection<String> getHeaderNames() {
            return headers.joined().keySet();
        }
    }
}
