// A framework that writes its events through root2h5:  framework | root2h5 convert - -o events.h5
// Event i has i % 3 hits, and a product that the framework has serialized itself.
#include <arrow/api.h>
#include <arrow/io/stdio.h>
#include <arrow/ipc/writer.h>

#include <iostream>

arrow::Status WriteEvents(int batches, int events_per_batch) {
  auto hit = arrow::struct_({arrow::field("channel", arrow::int32()), arrow::field("energy", arrow::float32())});
  auto units = arrow::key_value_metadata({"root2h5"}, {R"({"attributes": {"units": "GeV"}})"});
  auto schema = arrow::schema({arrow::field("event", arrow::uint64()), arrow::field("hits", arrow::list(hit), units),
                               arrow::field("raw", arrow::binary())});

  arrow::io::StdoutStream out;
  ARROW_ASSIGN_OR_RAISE(auto writer, arrow::ipc::MakeStreamWriter(&out, schema));
  ARROW_ASSIGN_OR_RAISE(auto builder, arrow::RecordBatchBuilder::Make(schema, arrow::default_memory_pool()));
  auto* hits = builder->GetFieldAs<arrow::ListBuilder>(1);
  auto* one_hit = static_cast<arrow::StructBuilder*>(hits->value_builder());

  for (int event = 0; event < batches * events_per_batch; event++) {
    ARROW_RETURN_NOT_OK(builder->GetFieldAs<arrow::UInt64Builder>(0)->Append(event));
    ARROW_RETURN_NOT_OK(hits->Append());
    for (int channel = 0; channel < event % 3; channel++) {
      ARROW_RETURN_NOT_OK(one_hit->Append());
      ARROW_RETURN_NOT_OK(static_cast<arrow::Int32Builder*>(one_hit->field_builder(0))->Append(channel));
      ARROW_RETURN_NOT_OK(static_cast<arrow::FloatBuilder*>(one_hit->field_builder(1))->Append(event + 0.5f));
    }
    ARROW_RETURN_NOT_OK(builder->GetFieldAs<arrow::BinaryBuilder>(2)->Append(std::string(event % 4, char(event))));
    if ((event + 1) % events_per_batch == 0) {
      ARROW_ASSIGN_OR_RAISE(auto batch, builder->Flush());
      ARROW_RETURN_NOT_OK(writer->WriteRecordBatch(*batch));
    }
  }
  return writer->Close();  // without this, root2h5 takes the stream as cut short and writes nothing
}

int main() {
  arrow::Status status = WriteEvents(10, 100);
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
