"""The component, in Haystack's own pipelines."""

from dataclasses import replace

import pytest
from haystack import Document, Pipeline
from haystack.components.preprocessors import DocumentSplitter
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
from haystack.document_stores.in_memory import InMemoryDocumentStore

from mc_reader import InputError
from mc_reader.integrations.haystack import ExtractiveReader

QUERY = "Who built the mill?"
DOCUMENTS = [
    Document(content="The bridge at Orwick was built by Belnar Tamros in 1790."),
    Document(content="🙂 The mill was built by Ada Fenn in 1821. It ground barley for the valley.", meta={"shelf": 3}),
    Document(content="Herons nest beside the weir from March to June."),
]


@pytest.fixture(scope="module")
def reader():
    return ExtractiveReader(top_k=3)


def pipeline_with(reader):
    store = InMemoryDocumentStore()
    store.write_documents(DOCUMENTS)
    pipeline = Pipeline()
    pipeline.add_component("retriever", InMemoryBM25Retriever(store))
    pipeline.add_component("reader", reader)
    pipeline.connect("retriever.documents", "reader.documents")
    return pipeline


def ask(pipeline, **settings):
    return pipeline.run({"retriever": {"query": QUERY}, "reader": {"query": QUERY, **settings}})["reader"]["answers"]


def test_a_pipeline_written_for_haystacks_reader_gets_its_kind_of_answers():
    answers = ask(pipeline_with(ExtractiveReader(max_seq_length=384, device=None)), top_k=2, stride=64)
    assert (answers[0].data, answers[0].query, answers[0].document.meta) == ("Ada Fenn", QUERY, {"shelf": 3})
    assert sorted(answer.data is None for answer in answers) == [False, False, True]
    assert [answer.score for answer in answers] == sorted((answer.score for answer in answers), reverse=True)
    for answer in filter(lambda answer: answer.data, answers):
        assert answer.document.content[answer.document_offset.start : answer.document_offset.end] == answer.data
        assert type(answer).from_dict(answer.to_dict()) == answer


def test_a_saved_pipeline_keeps_its_settings():
    saved = pipeline_with(ExtractiveReader(top_k=2, no_answer=False)).dumps()
    loaded = Pipeline.loads(saved, allowed_modules=["mc_reader.*"])
    assert loaded.dumps() == saved
    answers = loaded.get_component("reader").run(QUERY, DOCUMENTS)["answers"]
    assert len(answers) == 2 and answers[0].data == "Ada Fenn" and answers[1].data


def test_no_answer_comes_first_only_when_the_documents_have_none(reader):
    assert reader.run("Which planet has the largest moon?", DOCUMENTS[2:])["answers"][0].data is None
    assert [answer.data for answer in reader.run(QUERY, DOCUMENTS, score_threshold=0.3)["answers"]] == ["Ada Fenn"]


def test_the_retrievers_better_document_decides_a_tie_whatever_its_scale(reader):
    rivals = [Document(content=f"The mill was built by {name}.") for name in ("Ada Fenn", "Tom Reed")]
    for scores, winner in (((0.81, 0.80), "Ada Fenn"), ((-40, 12), "Tom Reed")):
        scored = [replace(document, score=score) for document, score in zip(rivals, scores, strict=True)]
        assert reader.run(QUERY, scored)["answers"][0].data == winner


def test_an_answer_has_the_page_that_haystacks_splitter_counted(reader):
    text = "Herons nest by the weir.\fThe river is slow.\fBarley grows here.\fThe mill was built by Ada Fenn."
    parts = DocumentSplitter(split_by="page", split_length=2).run([Document(content=text)])["documents"]
    assert reader.run(QUERY, parts)["answers"][0].meta == {"answer_page_number": 4}


def test_documents_without_text_are_left_out_with_a_warning(reader):
    with pytest.warns(match="without text"):
        answers = reader.run(QUERY, [Document(content=None), Document(content=" "), DOCUMENTS[1]])["answers"]
    assert answers[0].document is DOCUMENTS[1]
    assert reader.run(QUERY, []) == {"answers": []}


def test_mistakes_are_named(reader):
    with pytest.raises(TypeError, match="no setting 'topk'"):
        ExtractiveReader(topk=3)
    with pytest.raises(InputError, match="question is blank"):
        reader.run(" ", DOCUMENTS)
    with pytest.raises(InputError, match="top_k must be"):
        reader.run(QUERY, DOCUMENTS, top_k=0)
