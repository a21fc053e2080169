from playwright.sync_api import expect

import metricsteps as ms

TIMEOUT_OPTIONS = {"timeout": 60_000}


def test_paste_and_upload_show_report_question_or_error(lab):
    page = lab.open(["import metricsteps as ms\nms.explore.own_report()"])
    widget = page.locator(".ms-own")
    textarea, cell_inputs = widget.locator("textarea"), widget.locator(".ms-cell input")

    textarea.fill("[[4, 1], [2, 3]]")
    widget.get_by_label("The rows are").select_option(label="the predicted classes")
    expect(cell_inputs.nth(1)).to_have_value("2", **TIMEOUT_OPTIONS)

    textarea.fill("[[4, 1], [2]]")
    expect(widget.get_by_role("alert")).to_contain_text("Row 2 of the matrix", **TIMEOUT_OPTIONS)
    expect(cell_inputs).to_have_count(0)

    data = "老师,模型\n猫,猫\n狗,猫\n狗,狗\n狗,狗\n".encode("gbk")
    for _ in range(2):  # the same file may be chosen again after a paste
        with page.expect_file_chooser() as chooser:
            widget.get_by_role("button", name="Upload a file").click()
        chooser.value.set_files({"name": "mine.csv", "mimeType": "text/csv", "buffer": data})
        widget.get_by_label("True classes").select_option(label="老师")
        widget.get_by_label("Predictions").select_option(label="模型")
        expect(cell_inputs.first).to_have_value("2", **TIMEOUT_OPTIONS)
        expect(widget).to_contain_text("true classes from column '老师'")

        textarea.fill(str(ms.from_matrix([[4000, 1234], [777, 9000]])))
        expect(widget).to_contain_text("approximate", **TIMEOUT_OPTIONS)
        expect(cell_inputs).to_have_count(0)

    large_content = b"true,pred\n" + b"cat,dog\n" * 1_500_000
    file = {"name": "large.csv", "mimeType": "text/csv", "buffer": large_content}
    widget.locator("input[type=file]").set_input_files(file)
    expect(widget).to_contain_text("Read 1,500,000 rows", **TIMEOUT_OPTIONS)

    textarea.evaluate(
        """textarea => {
            textarea.value = "cat,dog".repeat(1_600_000)
            textarea.dispatchEvent(new Event("input", {bubbles: true}))
            textarea.value = ""  // avoids a slow layout of the text
        }"""
    )
    expect(widget.get_by_role("alert")).to_contain_text(
        "limit of 4 MB for a paste", **TIMEOUT_OPTIONS
    )
