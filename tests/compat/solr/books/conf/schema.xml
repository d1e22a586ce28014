<schema name="books" version="1.5">
  <fieldType name="string" class="solr.StrField"/>
  <fieldType name="text" class="solr.TextField">
    <analyzer><tokenizer class="solr.WhitespaceTokenizerFactory"/></analyzer>
  </fieldType>
  <field name="id" type="string"/>
  <field name="title" type="text"/>
  <uniqueKey>id</uniqueKey>
</schema>
